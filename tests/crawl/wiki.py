"""Wikivoyage's query API: redirects, missing pages, and replies that come a few pages at a time."""

from .loopback import Loopback, Reply

AT_ONCE = 2
ROME = {
    "Rome": """{{pagebanner|Rome banner.jpg}}
'''Rome''' is the capital of [[Italy]].
== Districts ==
{{Regionlist
| region1name=[[Rome/Trastevere|Trastevere]] | region1description=Across the [[Tiber]].
| region2name=[[Vatican]]
}}
* '''[[Ostia]]''', on the way to [[Naples]]
== See ==
* {{see | name=Colosseum | wikidata=Q10285 | lat=41.8902 | long=12.4922 | content=An arena.}}
== Go next ==
* [[Florence]]
{{geo|41.9|12.5|zoom=12}} {{IsPartOf|Metropolitan_Rome}} {{guidecity}}""",
    "Rome/Colosseo": """== See ==
* {{see | name=Flavian Amphitheatre | wikidata=Q10285 | content=The largest arena of the empire.}}""",
    "Rome/Trastevere": "== Eat ==\n* {{eat | name=Trattoria del Ponte | price=€12}}",
    "Rome/Testaccio": "== Buy ==\n* {{buy | name=Mercato}}",
    "Rome/Trevi": "== Sleep ==\n* {{sleep | name=Albergo Fontana}}",
    "Vatican City": "== See ==\n* {{see | name=Sistine Chapel}}\n{{IsPartOf|Europe}}",
    "Ostia": "== Do ==\n* {{do | name=Lido}}\n{{IsPartOf|Rome}}",
    "Naples": "== See ==\n* {{see | name=Castel Nuovo}}\n{{IsPartOf|Campania}}",
    "Florence": "== See ==\n* {{see | name=Uffizi}}\n{{IsPartOf|Italy}}",
    "Metropolitan Rome": "{{IsPartOf|Lazio}}",
    "Lazio": "== Cities ==\n* {{marker|type=city|name=[[Rome]]}}\n{{IsPartOf|Italy}}{{usableregion}}",
}


class Wiki(Loopback):
    def reset(self):
        super().reset()
        self.pages = dict(ROME)
        self.redirects = {"Roma": "Rome", "Vatican": "Vatican City"}

    def answer(self, request):
        query = request.query
        if request.path != "/w/api.php" or (query["format"], query["formatversion"]) != ("json", "2"):
            return Reply(404)
        if query.get("list") == "allpages":
            return self._subpages(query["apprefix"], query.get("apcontinue", ""))
        titles = query["titles"].split("|")
        if len(titles) > 50:
            return Reply(200, {"error": {"code": "toomanyvalues", "info": "The limit is 50."}})
        return self._revisions([title[0].upper() + title[1:] for title in titles], query)

    def _subpages(self, prefix, first):
        titles = sorted(title for title in self.pages if title.startswith(prefix) and title >= first)
        body = {"query": {"allpages": [{"ns": 0, "title": title} for title in titles[:AT_ONCE]]}}
        if titles[AT_ONCE:]:
            body["continue"] = {"apcontinue": titles[AT_ONCE], "continue": "-||"}
        return Reply(200, body)

    def _revisions(self, titles, query):
        followed = {title: self.redirects[title] for title in titles if title in self.redirects}
        titles = list(dict.fromkeys(followed.get(title, title) for title in titles))
        present = [title for title in titles if title in self.pages]
        start = int(query.get("rvcontinue", 0))
        pages = {title: {"ns": 0, "title": title} for title in titles}
        for title in pages.keys() - present:
            pages[title]["missing"] = True
        for title in present[start : start + AT_ONCE]:
            pages[title]["revisions"] = [{"slots": {"main": {"content": self.pages[title]}}}]
        redirects = [{"from": old, "to": new} for old, new in followed.items()]
        body = {"query": {"pages": list(pages.values()), **({"redirects": redirects} if redirects else {})}}
        if present[start + AT_ONCE :]:
            body["continue"] = {"rvcontinue": str(start + AT_ONCE), "continue": "||"}
        return Reply(200, body)

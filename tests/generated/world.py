"""A small system with one of everything, and for each operation a request that succeeds in it."""

import uuid

from roamkin.cli.client import Client
from roamkin.cli.encoder_folders import name_for_server

from ..nlp.lab import SUBJECTS, documents, tourbert_layout
from ..nlp.sample import PLACES, REVIEWS, load_reviews, table
from ..photos import form, only
from ..profiler.uploads import poster, zipped
from ..visitor import Visitor

SOURCE, USER, PLACE, OTHER = "inns", "inns:ann", "inns:a", "inns:c"
PICTURES = [(f"{colour}.jpg", poster(colour, 0)) for colour in ("red", "blue", "green", "yellow")]
TEXTS = [review[3] for review in REVIEWS]
ANSWERS = {f"q0{number}": 2 for number in range(1, 6)}
ANSWERS |= {"q08": "over 55", "q09": "woman", "q10": "other", "q11": "1 to 2"}
FILES = {
    "places": PLACES,
    "ratings": table("user,place,rating", [(user, place, 4) for user in ("ann", "bo") for place in "abc"]),
    "pairs": "user,place,similar_place\nann,a,b\nbo,a,b\nbo,b,c\n",
    "reviews": table("place,date,stars,text", REVIEWS),
    "pictures": zipped({f"a/{name}": content for name, content in PICTURES}),
}
REAL = {
    **dict.fromkeys(("place", "places", "liked", "exclude", "shown"), PLACE),
    **{
        "user": USER,
        "source": SOURCE,
        "place_source": SOURCE,
        "country": "FR",
        "city": "Nice",
        "type": "hotel",
    },
}
"""What exists, by the name of the field that takes it."""


class World:
    def __init__(self, stack):
        self.api = api = stack.api
        for kind, content in FILES.items():
            (load_reviews(api, SOURCE, content) if kind == "reviews" else api.load(kind, SOURCE, content))
        api.call("PUT", f"/users/{USER}/profile", json={"factors": only()})
        Visitor(stack.url).post("/sign-up", name="member", password="a long password")
        self.folder = tourbert_layout(stack.folder / "second", seed=1)
        self.encoders = [api.get("/models", slot="encoder")["items"][0]["id"], self.encoder()]
        self.study, self.clusters = self.new_study(), self.open_clusters()
        self.ids = {
            "places": PLACE,
            "studies": self.study,
            "cluster-studies": self.clusters,
            "pictures": api.get(f"/places/{PLACE}/pictures")["items"][0]["id"],
            "jobs": api.get("/jobs")["items"][0]["id"],
            "models": self.encoders[1],
        }
        sheet = api.get(f"/cluster-studies/{self.clusters}/participants/ann")
        self.in_paths = REAL | {"participant": self.participant(4)["participant"], "position": 1}
        self.in_paths |= {
            "photo": sheet["clusters"][0]["photos"][0].rpartition("/")[2],
            "name": "config.json",
        }

    def encoder(self):
        return name_for_server(Client(self.api.url, self.api.key), str(self.folder))

    def new_study(self):
        return self.api.post("/studies", title="Holidays")["id"]

    def participant(self, steps):
        """One who has taken this many steps of the profile study."""
        name = uuid.uuid4().hex
        sent = {
            "": {"json": {"consent": True}},
            "/pictures": {"fields": form(PICTURES[:3])},
            "/ranking": {"json": {"order": [2, 0, 1]}},
            "/answers": {"json": ANSWERS},
        }
        for step in list(sent)[:steps]:
            self.api.call("PUT", f"/studies/{self.study}/participants/{name}{step}", **sent[step])
        return {"participant": name}

    def draft_clusters(self):
        study = self.api.post("/cluster-studies", title="Photos", encoders=self.encoders)["id"]
        tags = [("tags", words) for words in SUBJECTS.values()]
        self.api.call("POST", f"/cluster-studies/{study}/photos", fields=form(PICTURES) + tags)
        return study

    def open_clusters(self):
        study = self.draft_clusters()
        assert self.api.finish(self.api.post(f"/cluster-studies/{study}/open"))["state"] == "done"
        return study

    def made(self, path, **body):
        return {"id": self.api.post(path, **body)["id"]}

    def suggestion(self):
        return self.made("/suggestions", user=USER, name=uuid.uuid4().hex, type="hotel", country="FR")

    def training(self, cancelled=False):
        job = self.api.call("POST", "/text/encoder/pretraining", fields={"file": CORPUS})
        return {"id": (self.api.post(f"/jobs/{job['id']}/cancel") if cancelled else job)["id"]}

    def crawl(self):
        """It waits its turn behind another."""
        self.api.post("/crawls/wikivoyage", cities=["Naples", "Florence", "Rome"])
        return self.made("/crawls/wikivoyage", cities=["Rome"], every_days=9)

    def path(self, template):
        """Real values for the parameters of a path."""
        return self.in_paths | {"id": self.ids.get(template.split("/")[1])}


CORPUS = ("corpus.txt", "\n\n".join(documents(60)))
LABELLED = zipped(
    {f"{factor}/{name}": content for factor, (name, content) in zip(only(), PICTURES, strict=False)}
)
_PARTICIPANT = "/studies/{id}/participants/{participant}"

BODIES = {
    **{
        f"POST {path}": {"pictures": PICTURES} for path in ("/profiles", "/profiles/collection", "/photo-map")
    },
    **{f"POST /imports/{kind}": {"source": SOURCE, "file": ("file", FILES[kind])} for kind in FILES},
    **{f"POST /text/{task}": {"texts": TEXTS} for task in ("embeddings", "sentiment", "topics")},
    "POST /profiles/text": {"text": "a quiet beach"},
    "POST /profiles/training": {"file": ("labelled.zip", LABELLED)},
    "POST /studies": {"title": "Holidays"},
    f"PUT {_PARTICIPANT}": {"consent": True},
    f"PUT {_PARTICIPANT}/pictures": {"pictures": PICTURES},
    f"PUT {_PARTICIPANT}/ranking": {"order": [0, 1, 2]},
    f"PUT {_PARTICIPANT}/answers": ANSWERS,
    "POST /predictions": {"user": USER, "places": [PLACE]},
    "POST /places": {"name": "Old Inn", "type": "hotel"},
    "POST /pairs": {"user": USER, "place": PLACE, "similar_place": OTHER},
    "PUT /users/{user}/profile": {"factors": only()},
    "PUT /users/{user}/profile/places": {"places": [PLACE]},
    "PUT /users/{user}/ratings/{place}": {"rating": 4},
    "PUT /users/{user}/marks/{place}": {"mark": "saved"},
    "POST /suggestions": {"user": USER, "name": "New Inn", "type": "hotel", "country": "FR"},
    "POST /imports/columns": {"kind": "places", "file": ("file", PLACES)},
    "POST /crawls/tripadvisor": {"cities": ["Lisbon"], "budget": 1, "contract_allows_storing": True},
    "POST /crawls/wikivoyage": {"cities": ["Naples"]},
    "POST /text/encoder": {"name": "nobody/nothing"},
    "POST /text/encoder/uploads": {"name": "mine"},
    "PUT /text/encoder/uploads/{id}": {"name": "config.json", "file": ("part", "{}")},
    "POST /text/encoder/pretraining": {"file": CORPUS},
    "POST /cluster-studies": {"title": "Photos", "encoders": ["one/bert", "another/bert"]},
    "POST /cluster-studies/{id}/photos": {"pictures": PICTURES},
    "PUT /cluster-studies/{id}/participants/{participant}/ratings/{position}": {"rating": 3},
    "POST /text/topics/pictures": {"pictures": PICTURES},
    "POST /text/topics/board": {"of": "texts", "texts": TEXTS},
    "POST /keys": {"role": "client"},
    "POST /password-resets": {"name": "member"},
    "POST /models/rollback": {"slot": "encoder"},
}
"""A file is a pair of its name and content. An operation that is not here takes `{}`."""
QUERIES = {"GET /text/synonyms": {"word": "beach"}}


def _switched(world):
    world.api.finish(world.api.post(f"/models/{world.encoder()}/serve")["job"])
    return {}


def _schedule(world):
    world.crawl()
    return world.api.get("/crawls/schedules")["items"][0]


PREPARATIONS = {
    f"PUT {_PARTICIPANT}": lambda world: world.participant(0),
    f"PUT {_PARTICIPANT}/pictures": lambda world: world.participant(1),
    f"PUT {_PARTICIPANT}/ranking": lambda world: world.participant(2),
    f"PUT {_PARTICIPANT}/answers": lambda world: world.participant(3),
    "PATCH /studies/{id}": lambda world: {"id": world.new_study()},
    "POST /suggestions/{id}/approve": World.suggestion,
    "POST /suggestions/{id}/reject": World.suggestion,
    "PUT /text/encoder/uploads/{id}": lambda world: world.made("/text/encoder/uploads", name="mine"),
    "POST /cluster-studies/{id}/photos": lambda world: {"id": world.draft_clusters()},
    "POST /cluster-studies/{id}/open": lambda world: {"id": world.draft_clusters()},
    "POST /cluster-studies/{id}/close": lambda world: {"id": world.open_clusters()},
    "POST /jobs/{id}/cancel": World.training,
    "POST /jobs/{id}/resume": lambda world: world.training(cancelled=True),
    "POST /models/rollback": _switched,
    "DELETE /keys/{id}": lambda world: world.made("/keys", role="client"),
    "DELETE /models/{id}": lambda world: {"id": world.encoder()},
    "DELETE /crawls/jobs/{id}": World.crawl,
    "DELETE /crawls/schedules/{id}": _schedule,
    "DELETE /users/{user}/pairs/{id}": lambda world: world.api.post("/pairs", **BODIES["POST /pairs"])[
        "pair"
    ],
}
"""For operations that use something up. Each makes it, and gives the path's parameters that name it."""

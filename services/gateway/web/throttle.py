"""How much one visitor may ask of the pages. Each is counted by address, unless its name says otherwise."""

from ..throttle import Throttle

writing = Throttle("forms sent", "600/minute;10000/hour")
"""Every POST to a public page, whatever else counts it."""
signing_in = Throttle("sign-ins and sign-ups", "30/minute;200/hour")
guessing_by_account = Throttle("passwords tried for one account", "10 per 15 minutes")
profiling = Throttle("profiles from pictures", "120/minute;1500/hour")
suggesting = Throttle("suggested places", "30/hour")
exploring = Throttle("insights", "30/minute;400/hour")
joining = Throttle("study joins", "120/hour;400/day")

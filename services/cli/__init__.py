"""The `roamkin` command: a client of the API, and the local launcher."""

from .drill import drill


def test_no_acknowledged_write_is_lost_or_doubled_whatever_is_killed(stack):
    victims = ["postgres", "redis", "gateway", "places/worker", "places-batch", "nlp-interactive"]
    traffic, _ = drill(stack, victims, seed=1, import_rows=20)
    assert min(len(traffic.pairs), len(traffic.ratings), traffic.reads[True], traffic.repeated) > 5

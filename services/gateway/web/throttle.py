"""Limits on guessing and on costly requests, counted in Redis so that they hold across gateway processes."""

from flask import Flask, request
from flask_limiter import Limiter
from flask_limiter.util import get_remote_address

from ...common.settings import settings
from ..accounts import name_key
from ..keys import secret_hash

limiter = Limiter(get_remote_address, key_prefix="pages", in_memory_fallback_enabled=True)


def _name_tried() -> str:
    return secret_hash(name_key(request.form.get("name", "")))


by_address = limiter.shared_limit("30/minute;200/hour", scope="sign-in", methods=["POST"])
by_name = limiter.shared_limit("10 per 15 minutes", scope="name", key_func=_name_tried, methods=["POST"])
profiling = limiter.shared_limit("120/minute;1500/hour", scope="pictures")
recommending = limiter.shared_limit("600/minute;10000/hour", scope="recommendations")
joining = limiter.shared_limit("120/hour;400/day", scope="studies")


def add_throttle(app: Flask) -> None:
    app.config["RATELIMIT_STORAGE_URI"] = settings().required("redis_url")
    app.config["RATELIMIT_STORAGE_OPTIONS"] = {"socket_connect_timeout": 2, "socket_timeout": 2}
    limiter.init_app(app)

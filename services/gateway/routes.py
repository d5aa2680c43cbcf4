"""The API routes that the gateway answers itself."""

from ..common.callers import caller
from ..common.idempotency import show_once
from ..common.jobs import Job, Jobs, cancel_job, find_job, newest_jobs, resume_job
from ..common.paging import Paging
from ..common.schemas import IdPath
from ..common.web import routes
from .keys import KeyRequest, Keys, NewKey, create_key, list_keys, revoke_key

api = routes("Jobs")
operator_api = routes("Keys and jobs", only="operator")


@operator_api.post("/keys", responses={201: NewKey})
def post_key(body: KeyRequest) -> tuple[NewKey, int]:
    """Make an API key"""
    key = create_key(body)
    made = f'This request has already made the key "{key.id}", and a key is shown only once.'
    show_once(f"{made} Revoke it, and make another.")
    return key, 201


@operator_api.get("/keys", responses={200: Keys})
def get_keys(query: Paging) -> Keys:
    """List the keys that work"""
    return list_keys(query)


@operator_api.delete("/keys/<id>", responses={204: None})
def delete_key(path: IdPath) -> tuple[str, int]:
    """Revoke a key"""
    revoke_key(path.id)
    return "", 204


@operator_api.get("/jobs", responses={200: Jobs})
def get_jobs(query: Paging) -> Jobs:
    """List jobs, newest first"""
    return newest_jobs(query)


@operator_api.post("/jobs/<id>/cancel", responses={200: Job})
def post_cancellation(path: IdPath) -> Job:
    """Stop a job; what it has already stored stays"""
    return cancel_job(path.id)


@operator_api.post("/jobs/<id>/resume", responses={202: Job})
def post_resumption(path: IdPath) -> tuple[Job, int]:
    """Go on with cancelled training, from its last snapshot"""
    return resume_job(path.id), 202


@api.get("/jobs/<id>", responses={200: Job})
def get_job(path: IdPath) -> Job:
    """Get a job's state, progress and result"""
    return find_job(path.id, caller().user_source)

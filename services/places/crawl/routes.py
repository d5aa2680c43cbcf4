"""The routes that start, stop and schedule crawls."""

from ...common.database import transaction
from ...common.jobs import Job, cancel_job, find_job, wake
from ...common.paging import Paging
from ...common.problems import Problem
from ...common.schemas import IdPath
from ...common.web import routes
from .options import CrawlOptions, TripAdvisorCrawl, WikivoyageCrawl, job_kind
from .schedules import CrawlSchedules, add_crawl, list_schedules, remove_schedule
from .tripadvisor import terra
from .wikivoyage import wikivoyage

operator_api = routes("Crawls", only="operator")


def _start(crawl: CrawlOptions) -> tuple[Job, int]:
    with transaction() as db:
        job = add_crawl(db, crawl)
    wake(job)
    return job, 202


@operator_api.post("/crawls/tripadvisor", responses={202: Job})
def crawl_tripadvisor(body: TripAdvisorCrawl) -> tuple[Job, int]:
    """Fetch cities' places and reviews from TripAdvisor's Terra API, within a budget"""
    terra()  # A missing setting refuses the request, before anything is scheduled.
    return _start(body)


@operator_api.post("/crawls/wikivoyage", responses={202: Job})
def crawl_wikivoyage(body: WikivoyageCrawl) -> tuple[Job, int]:
    """Fetch cities' listings from Wikivoyage"""
    wikivoyage()
    return _start(body)


@operator_api.delete("/crawls/jobs/<id>", responses={204: None})
def cancel_crawl(path: IdPath) -> tuple[str, int]:
    """Stop a crawl, keeping what it has stored"""
    if not find_job(path.id).kind.startswith(job_kind("")):
        raise Problem(404, f'There is no crawl "{path.id}".')
    cancel_job(path.id)
    return "", 204


@operator_api.get("/crawls/schedules", responses={200: CrawlSchedules})
def get_crawl_schedules(query: Paging) -> CrawlSchedules:
    """List the crawls that repeat"""
    with transaction() as db:
        return list_schedules(db, query)


@operator_api.delete("/crawls/schedules/<id>", responses={204: None})
def delete_crawl_schedule(path: IdPath) -> tuple[str, int]:
    """Stop a crawl from repeating"""
    with transaction() as db:
        remove_schedule(db, path.id)
    return "", 204

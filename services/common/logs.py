"""One JSON object a line on standard error, tagged with the service and the request id."""

import logging
import sys

import structlog
from structlog.typing import EventDict, FilteringBoundLogger, Processor, WrappedLogger

log: FilteringBoundLogger = structlog.get_logger()


def configure_logs(service: str) -> None:
    def name_service(_logger: WrappedLogger, _method: str, event: EventDict) -> EventDict:
        return {**event, "service": service}

    context: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        name_service,
    ]
    # Plain tracebacks: those with local variables would write pictures to the log.
    rendering: list[Processor] = [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    structlog.configure(
        processors=[*context, *rendering],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=context,
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *rendering],
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.INFO, force=True)
    # Celery prints each task's result at INFO, and Pillow quotes a file's metadata in warnings.
    logging.getLogger("celery").setLevel(logging.WARNING)
    logging.getLogger("PIL").setLevel(logging.CRITICAL)
    logging.captureWarnings(True)


def begin_request(request_id: str | None) -> None:
    structlog.contextvars.bind_contextvars(request_id=request_id)


def request_id() -> str | None:
    return structlog.contextvars.get_contextvars().get("request_id")

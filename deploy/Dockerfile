# Three images: core (gateway and places), models (profiler and nlp) and tools (the operator's commands).
# The libraries go in before Roamkin's own code, so that a change to it does not install them again.
FROM python:3.15-slim-trixie AS base
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
WORKDIR /build

FROM base AS wheel
COPY pyproject.toml README.md ./
COPY services services
RUN pip wheel --no-deps --wheel-dir /wheel .

FROM base AS core-libraries
# A new volume takes its owner from the folder that it is mounted on.
RUN apt-get update \
    && apt-get install -y --no-install-recommends curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /tmp --no-create-home roamkin \
    && install -d -o roamkin -m 700 /cache /operator
COPY pyproject.toml constraints.txt ./
RUN mkdir services && touch README.md services/__init__.py
RUN pip install --constraint constraints.txt "." && pip uninstall -y roamkin

FROM core-libraries AS models-libraries
# The usual torch brings gigabytes of CUDA, which an index of builds for the CPU spares.
ARG TORCH_INDEX=
RUN pip install --constraint constraints.txt ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} --no-deps torch torchvision
RUN pip install --constraint constraints.txt ".[models]" && pip uninstall -y roamkin

FROM models-libraries AS tools-libraries
# A backup needs a pg_dump as new as the server, and Debian's own is older.
RUN apt-get update \
    && apt-get install -y --no-install-recommends postgresql-common \
    && /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh -y \
    && apt-get install -y --no-install-recommends postgresql-client-18 \
    && rm -rf /var/lib/apt/lists/*
RUN pip install --constraint constraints.txt ".[all]" && pip uninstall -y roamkin

FROM core-libraries AS core
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install --no-deps /wheel/*.whl
USER 10001
WORKDIR /tmp

FROM models-libraries AS models
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install --no-deps /wheel/*.whl
USER 10001
WORKDIR /tmp

FROM tools-libraries AS tools
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install --no-deps /wheel/*.whl
USER 10001
WORKDIR /tmp

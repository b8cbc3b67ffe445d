# Build from the repository's root; docs/simulators.md explains the arguments. The image will
# hold CoppeliaSim and RLBench, whose licences forbid passing it on.
ARG BASE_IMAGE=python:3.11-slim-bookworm

FROM $BASE_IMAGE AS build

ARG ACCEPT_LICENCES=no
RUN [ "$ACCEPT_LICENCES" = yes ] || { \
        echo "Read the licences of CoppeliaSim and RLBench (docs/simulators.md)," \
             "then build with --build-arg ACCEPT_LICENCES=yes" >&2; \
        exit 1; }

# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends curl gcc git libc6-dev xz-utils \
    && rm -rf /var/lib/apt/lists/*

ENV COPPELIASIM_ROOT=/opt/coppeliasim HF_HOME=/opt/huggingface PATH=/opt/venv/bin:$PATH
WORKDIR /source
COPY constraints.txt ./
COPY docker docker

ARG COPPELIASIM_URL=https://downloads.coppeliarobotics.com/V4_1_0/CoppeliaSim_Edu_V4_1_0_Ubuntu20_04.tar.xz
RUN mkdir "$COPPELIASIM_ROOT" \
    && curl --fail --location --output /tmp/coppeliasim.tar.xz "$COPPELIASIM_URL" \
    && tar --extract --no-same-owner --strip-components 1 \
        --file /tmp/coppeliasim.tar.xz --directory "$COPPELIASIM_ROOT"

ARG RLBENCH_REQUIREMENTS=docker/rlbench-requirements.txt
RUN python -m venv /opt/venv \
    && pip install --no-cache-dir --constraint constraints.txt --requirement "$RLBENCH_REQUIREMENTS"

# Without its dependencies, as PyTorch's own indexes lack the pinned versions of those.
ARG TORCH_INDEX=
RUN pip install --no-cache-dir --constraint constraints.txt \
        ${TORCH_INDEX:+--index-url "$TORCH_INDEX" --no-deps} torch

COPY . .
RUN pip install --no-cache-dir --constraint constraints.txt .

ARG MODELS_OF="checkpoints/*/ demo cpu gpu"
ARG TEXT_MODEL=
ARG TEXT_REVISION=
# hadolint ignore=SC2086
RUN python docker/cache_models.py $MODELS_OF \
        ${TEXT_MODEL:+"text.model=$TEXT_MODEL"} ${TEXT_REVISION:+"text.revision=$TEXT_REVISION"} \
    && chmod -R a+rX /opt


FROM $BASE_IMAGE

COPY docker/packages.txt /tmp/
RUN apt-get update \
    && xargs --arg-file /tmp/packages.txt apt-get install --yes --no-install-recommends \
    && rm -rf /var/lib/apt/lists/*

COPY --from=build /opt /opt
COPY docker/entrypoint.sh /usr/local/bin/
ENV COPPELIASIM_ROOT=/opt/coppeliasim HF_HOME=/opt/huggingface HF_HUB_OFFLINE=1 \
    PATH=/opt/venv/bin:$PATH
WORKDIR /results
ENTRYPOINT ["tini", "--", "entrypoint.sh"]

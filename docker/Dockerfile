# Build from the repository's root, as docs/rlbench-setup.md shows. The image will hold CoppeliaSim
# and RLBench, whose licences forbid passing it on.
FROM python:3.11-slim-bookworm AS build

ARG ACCEPT_LICENCES=no
RUN [ "$ACCEPT_LICENCES" = yes ] || { \
        echo "Read the licences of CoppeliaSim and RLBench (docs/rlbench-setup.md)," \
             "then build with --build-arg ACCEPT_LICENCES=yes" >&2; \
        exit 1; }

# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends curl gcc git libc6-dev xz-utils \
    && rm -rf /var/lib/apt/lists/*

ARG COPPELIASIM_URL=https://downloads.coppeliarobotics.com/V4_1_0/CoppeliaSim_Edu_V4_1_0_Ubuntu20_04.tar.xz
ENV COPPELIASIM_ROOT=/opt/coppeliasim HF_HOME=/opt/huggingface PATH=/opt/venv/bin:$PATH
RUN mkdir "$COPPELIASIM_ROOT" \
    && curl --fail --location --output /tmp/coppeliasim.tar.xz "$COPPELIASIM_URL" \
    && tar --extract --no-same-owner --strip-components 1 \
        --file /tmp/coppeliasim.tar.xz --directory "$COPPELIASIM_ROOT"

WORKDIR /source
COPY constraints.txt docker/rlbench-requirements.txt ./
RUN python -m venv /opt/venv \
    && pip install --no-cache-dir --constraint constraints.txt \
        --requirement rlbench-requirements.txt torch
COPY . .
RUN pip install --no-cache-dir --constraint constraints.txt .

# A checkpoint names its text model and revision. The image must hold that pair to work offline.
ARG TEXT_MODEL=sentence-transformers/all-MiniLM-L6-v2
ARG TEXT_REVISION=main
RUN python docker/cache_text_model.py "$TEXT_MODEL" "$TEXT_REVISION" && chmod -R a+rX /opt


FROM python:3.11-slim-bookworm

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

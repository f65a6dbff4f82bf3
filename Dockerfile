FROM python:3.11-slim-bookworm

# --build-arg EXTRAS=train adds TensorFlow, for `forecaster train`.
ARG EXTRAS=""

RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-noto-core tini \
    && rm -rf /var/lib/apt/lists/*

COPY . /source
RUN python3 -m venv /opt/forecaster \
    && /opt/forecaster/bin/pip install --no-cache-dir --constraint /source/constraints.txt \
        "/source${EXTRAS:+[$EXTRAS]}" \
    && rm -rf /source

RUN useradd --uid 1000 --create-home forecaster \
    && install -d -o forecaster -g forecaster /data

ENV PATH=/opt/forecaster/bin:$PATH FORECASTER_HOME=/data
USER forecaster
WORKDIR /data
VOLUME /data

HEALTHCHECK --interval=10m --timeout=30s --start-period=15m CMD forecaster status || exit 1
ENTRYPOINT ["tini", "--", "forecaster"]
CMD ["schedule"]

# Build from the repository's root: docker build -f deploy/Dockerfile -t fervor .
FROM python:3.11.13-slim-bookworm
RUN useradd --create-home --uid 10001 fervor

WORKDIR /usr/src/fervor
COPY pyproject.toml constraints.txt README.md ./
COPY fervor fervor
COPY training training
COPY stream_app stream_app
COPY fervor_cli fervor_cli
RUN pip install --no-cache-dir --constraint constraints.txt ".[postgres,registry]"

USER 10001
WORKDIR /home/fervor
# Compiles the kernels into the user's cache. On another kind of processor, the worker compiles
# them again before it joins its group.
RUN fervor demo --once

# Off loopback, all but /metrics and the health checks needs FERVOR_WEB_TOKEN.
ENV FERVOR_WEB_HOST=0.0.0.0
EXPOSE 6066
HEALTHCHECK --interval=10s --start-period=120s \
    CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:6066/healthz')"]
ENTRYPOINT ["fervor"]
CMD ["worker"]

FROM python:3.11-slim

# A Hugging Face Space runs its container as user 1000.
RUN useradd --create-home --uid 1000 scrubgym

WORKDIR /app
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
RUN pip install --no-cache-dir --constraint constraints.txt .

USER 1000
# The file system may be read-only but for /tmp, and Numba wants somewhere to cache.
ENV NUMBA_CACHE_DIR=/tmp/numba PYTHONUNBUFFERED=1 HOST=0.0.0.0
EXPOSE 8000

# The port is PORT; or else 7860 on a Space, which sets SPACE_ID; or else 8000.
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD space=${SPACE_ID:+7860}; python -c "import http.client, sys; server = http.client.HTTPConnection('127.0.0.1', ${PORT:-${space:-8000}}); server.request('GET', '/health'); sys.exit(server.getresponse().status != 200)"
CMD ["sh", "-c", "space=${SPACE_ID:+7860}; exec scrubgym serve --host \"$HOST\" --port \"${PORT:-${space:-8000}}\""]

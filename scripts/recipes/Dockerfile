# Copy the ENV and RUN lines into your own image, at a place where it runs as root and has curl.
FROM debian:stable-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl git

ARG GUARD_CHANNEL=https://example.com/guard
ENV GUARD_DISPOSABLE=1
# The script is saved first: piped into sh, a failed download would build an image without guard.
RUN curl -fsSL -o /tmp/guard.sh "$GUARD_CHANNEL/install.sh" && sh /tmp/guard.sh "$GUARD_CHANNEL" --system && rm /tmp/guard.sh

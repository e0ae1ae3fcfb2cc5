# BUILDER is any image with Go, a shell and /etc/ssl/certs/ca-certificates.crt.
ARG BUILDER=docker.io/library/golang:1.26

# Go cross-compiles, so no target platform needs emulation.
FROM --platform=$BUILDPLATFORM $BUILDER AS build
ARG TARGETARCH
ARG VERSION=dev
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /tagprobe ./cmd/tagprobe

FROM scratch
ARG VERSION=dev
LABEL org.opencontainers.image.title=tagprobe \
      org.opencontainers.image.version=$VERSION \
      org.opencontainers.image.licenses=Apache-2.0
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/LICENSE /tagprobe /
# A number, because the kubelet cannot check runAsNonRoot against a name.
USER 65532:65532
ENV TAGPROBE_LISTEN=:8585
EXPOSE 8585
ENTRYPOINT ["/tagprobe"]
CMD ["serve"]

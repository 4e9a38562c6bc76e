FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETOS TARGETARCH
ARG VERSION=dev
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY api api
COPY cmd cmd
COPY config config
COPY internal internal
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w -X serin.dev/serin/internal/version.stamped=$VERSION" \
    -o /serin-controller ./cmd/serin-controller

FROM scratch
# For a Prometheus behind HTTPS.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /serin-controller /serin-controller
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/serin-controller"]

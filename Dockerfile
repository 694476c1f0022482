ARG BUILDER=golang:1.26-bookworm

FROM ${BUILDER} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
# Linked statically, SQLite included, so that the final image needs no operating system.
RUN CGO_ENABLED=1 go build -trimpath -tags netgo,osusergo,sqlite_omit_load_extension \
        -ldflags '-s -w -extldflags -static' -o /image/tpuboard . \
    && mkdir -p /image/etc/ssl/certs /image/data /image/tmp \
    && cp /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ \
    && chown 65532:65532 /image/data && chmod 1777 /image/tmp

FROM scratch
COPY --from=build /image/ /
USER 65532:65532
ENV TPUBOARD_LISTEN=:8080 TPUBOARD_DB=/data/tpuboard.db
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/tpuboard"]
CMD ["serve"]

ARG BUILDER=golang:1.26-bookworm

FROM ${BUILDER} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make dist \
    && mkdir -p /image/etc/ssl/certs /image/data /image/tmp \
    && cp dist/tpuboard /image/ \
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

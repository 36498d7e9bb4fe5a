# From the repository's root: docker build --file deploy/Dockerfile --tag tollgate:local .
ARG RUST_IMAGE=rust:1-bookworm
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${RUST_IMAGE} AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked --package tollgate

FROM ${BASE_IMAGE}
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/target/release/tollgate /src/deploy/docker/* /usr/local/bin/
# A number, so that an orchestrator can tell that it is not root. A service writes no file.
USER 65532:65532
ENTRYPOINT ["tollgate"]
CMD ["--help"]

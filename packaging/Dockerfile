# From the repository's root: docker build -f packaging/Dockerfile -t channelbar .
FROM node:22-bookworm AS build
COPY --from=golang:1.26-bookworm /usr/local/go /usr/local/go
ENV PATH=/usr/local/go/bin:$PATH CGO_ENABLED=0
WORKDIR /src
COPY . .
RUN ./build.sh site && ./build.sh cli && mkdir /data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /src/dist/channelbar /channelbar
COPY --from=build --chown=nonroot:nonroot /data /data
ENV CHANNELBAR_DATA=/data CHANNELBAR_LISTEN=:8787
VOLUME /data
EXPOSE 8787
ENTRYPOINT ["/channelbar"]
CMD ["serve"]

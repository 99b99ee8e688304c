# From the unpacked release: docker build -t sluice .
FROM eclipse-temurin:25-jre
COPY . /opt/sluice
ENV PATH=/opt/sluice/bin:$PATH XDG_CACHE_HOME=/tmp
# The user of ClickHouse's own image, since DataReceive must own the node's files.
USER 101:101
EXPOSE 8471 8472
ENTRYPOINT ["sluice"]
CMD ["--help"]

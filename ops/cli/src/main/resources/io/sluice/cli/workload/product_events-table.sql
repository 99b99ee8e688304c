-- Product analytics: versions, functions in the key, sampling, columns computed from JSON.
CREATE TABLE product_events
(
    id         UUID,
    tenant     Int64,
    name       String,
    person     String,
    at         DateTime64(6, 'UTC'),
    payload    String CODEC(ZSTD(3)),
    version    UInt64 DEFAULT toUnixTimestamp(at),
    browser    String MATERIALIZED JSONExtractString(payload, 'browser'),
    day        Date ALIAS toDate(at),
    INDEX by_browser browser TYPE bloom_filter(0.01) GRANULARITY 1,
    INDEX by_time at TYPE minmax GRANULARITY 1
)
ENGINE = ReplacingMergeTree(version)
PARTITION BY toYYYYMM(at)
ORDER BY (tenant, toDate(at), name, cityHash64(person), cityHash64(id))
SAMPLE BY cityHash64(person);

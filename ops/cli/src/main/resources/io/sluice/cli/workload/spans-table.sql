-- Traces: maps, Nested, indexes on expressions, TTL, a tuple partition key, a materialized view.
CREATE TABLE spans
(
    at         DateTime64(9) CODEC(DoubleDelta, ZSTD(1)),
    trace      FixedString(16),
    service    LowCardinality(String),
    kind       Enum8('client' = 1, 'server' = 2, 'internal' = -1),
    peer       IPv6,
    keep_days  UInt16 DEFAULT 3650,
    message    String,
    attributes Map(LowCardinality(String), String),
    links      Nested(trace FixedString(16), attributes Map(String, String)),
    INDEX by_key mapKeys(attributes) TYPE bloom_filter(0.01) GRANULARITY 1,
    INDEX by_value mapValues(attributes) TYPE bloom_filter(0.01) GRANULARITY 1,
    INDEX by_word lower(message) TYPE tokenbf_v1(8192, 3, 0) GRANULARITY 4,
    INDEX by_kind kind TYPE set(4) GRANULARITY 2
)
ENGINE = MergeTree
PARTITION BY (keep_days, toDate(at))
PRIMARY KEY service
ORDER BY (service, toUnixTimestamp(at), trace)
TTL toDateTime(at) + toIntervalDay(keep_days)
SETTINGS index_granularity = 1024, ttl_only_drop_parts = 1;

CREATE TABLE spans_hourly (hour DateTime, service String, spans SimpleAggregateFunction(sum, UInt64), traces AggregateFunction(uniq, FixedString(16)))
ENGINE = AggregatingMergeTree ORDER BY (service, hour);

CREATE MATERIALIZED VIEW spans_to_hourly TO spans_hourly AS
SELECT toStartOfHour(at) AS hour, service, count() AS spans, uniqState(trace) AS traces FROM spans GROUP BY hour, service;

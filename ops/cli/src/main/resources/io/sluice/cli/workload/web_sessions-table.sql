-- Web sessions: collapsing rows, dotted array columns, codecs, a projection.
CREATE TABLE web_sessions
(
    site         UInt64,
    session      UInt64,
    sign         Int8,
    started      DateTime CODEC(Delta(4), LZ4),
    country      LowCardinality(FixedString(2)),
    referrer     LowCardinality(Nullable(String)),
    bounced      Bool,
    views        Int32 CODEC(T64, ZSTD(1)),
    `meta.key`   Array(String),
    `meta.value` Array(String),
    PROJECTION per_country (SELECT site, country, sum(sign) GROUP BY site, country)
)
ENGINE = VersionedCollapsingMergeTree(sign, views)
PARTITION BY toMonday(started)
ORDER BY (site, toDate(started), session)
SETTINGS deduplicate_merge_projection_mode = 'rebuild';

-- Ledger: wide numbers, a nullable and descending key, a string partition, a constraint, no defaults to hide behind.
CREATE TABLE ledger
(
    network  LowCardinality(String),
    account  Nullable(String),
    booked   Date32,
    value    UInt256,
    fee      Decimal(38, 18),
    rate     Float64 CODEC(Gorilla),
    origin   IPv4,
    route    Array(Tuple(hop UInt8, cost Nullable(Float32))),
    CONSTRAINT no_negative_fee CHECK fee >= 0
)
ENGINE = MergeTree
PARTITION BY network
ORDER BY (account, booked DESC, rate)
SETTINGS allow_nullable_key = 1, allow_experimental_reverse_key = 1;

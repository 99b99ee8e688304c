package io.sluice.bridge.doris;

import java.util.List;
import java.util.Locale;

/** The functions, with their types in Doris. */
public enum DorisFunction {
    SLUICE_FUNNEL(FunnelLevel.class, "DATETIME(6), ARRAY<BOOLEAN>, STRING, STRING", "INT"),
    SLUICE_FUNNEL_SECONDS(FunnelSeconds.class, "DATETIME(6), ARRAY<BOOLEAN>, STRING, STRING", "ARRAY<DOUBLE>"),
    SLUICE_RETENTION(RetentionCells.class, "DATETIME(6), BOOLEAN, BOOLEAN, STRING", "ARRAY<BIGINT>"),
    SLUICE_PATHS(VisitPaths.class, "DATETIME(6), STRING, STRING", "ARRAY<STRING>"),
    SLUICE_COHORT(RetentionCell.Cohort.class, "BIGINT", "DATETIME"),
    SLUICE_PERIOD(RetentionCell.Period.class, "BIGINT", "INT");

    private final Class<?> implementation;
    private final String parameters;
    private final String result;

    DorisFunction(Class<?> implementation, String parameters, String result) {
        this.implementation = implementation;
        this.parameters = parameters;
        this.result = result;
    }

    /**
     * They replace an earlier version.
     *
     * @param jar its URL as a literal
     */
    public List<String> statements(String jar) {
        String signature = name().toLowerCase(Locale.ROOT) + "(" + parameters + ")";
        return List.of(
                "DROP GLOBAL FUNCTION IF EXISTS " + signature,
                "CREATE GLOBAL %sFUNCTION %s RETURNS %s\nPROPERTIES ('type' = 'JAVA_UDF', 'file' = %s, 'symbol' = '%s', 'always_nullable' = 'true')"
                        .formatted(
                                implementation.isMemberClass() ? "" : "AGGREGATE ",
                                signature,
                                result,
                                jar,
                                implementation.getName()));
    }
}

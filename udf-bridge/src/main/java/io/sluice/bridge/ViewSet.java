package io.sluice.bridge;

import static java.util.stream.Collectors.joining;

import io.sluice.analysis.Choices;
import io.sluice.analysis.query.View;
import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * A dataset's views for everyone, or for one tenant. It is stored as their comment.
 *
 * @param tenant empty for the dataset's own views
 * @param filter a condition that the tenant's rows meet
 * @param userType the type of the user column when the views were made
 * @param zone the time column's own, or empty
 */
public record ViewSet(Dataset dataset, String tenant, String filter, String userType, String zone) {
    static final String MARK = "Sluice dataset ";

    private static final String HELP = "help";

    /** A wildcard grant on one tenant's views must cover no others. */
    public ViewSet {
        if (!tenant.matches("[A-Za-z0-9]*") || suffixes().anyMatch(suffix -> suffix.startsWith(tenant + "_"))) {
            throw new SluiceException("a tenant's name has only letters and digits, and is neither funnel nor top");
        }
        if (tenant.isEmpty() != filter.isBlank()) {
            throw new SluiceException("a tenant needs both a name and a filter");
        }
    }

    public TableName name(View view) {
        return name(Choices.label(view));
    }

    public List<TableName> names() {
        return suffixes().map(this::name).toList();
    }

    /** @param atomically which the engine allows only to those who may also make, fill and drop tables */
    List<String> createStatements(boolean atomically) {
        Stream<String> analyses = Arrays.stream(View.values())
                .flatMap(view -> create(name(view), BridgeRequest.viewSql(this, view), atomically));
        return Stream.concat(analyses, create(name(HELP), help(), atomically)).toList();
    }

    private static Stream<String> suffixes() {
        return Stream.concat(Arrays.stream(View.values()).map(Choices::label), Stream.of(HELP));
    }

    private TableName name(String suffix) {
        return new TableName(
                dataset.table().database(),
                dataset.table().table() + (tenant.isEmpty() ? "" : "_" + tenant) + "_" + suffix);
    }

    private Stream<String> create(TableName view, String select, boolean atomically) {
        String definition = "VIEW %s DEFINER = CURRENT_USER SQL SECURITY DEFINER AS (%s) COMMENT %s"
                .formatted(view.sql(), select, Sql.literal(MARK + Json.write(this)));
        return atomically
                ? Stream.of("CREATE OR REPLACE " + definition)
                : Stream.of("DROP VIEW IF EXISTS " + view.sql(), "CREATE " + definition);
    }

    private String help() {
        String rows = Arrays.stream(View.values())
                .flatMap(view -> view.arguments().stream()
                        .map(argument -> "(%s, %s, %s, %s, %s)"
                                .formatted(
                                        Sql.literal(name(view).table()),
                                        Sql.literal(argument.name()),
                                        argument.required(),
                                        Sql.literal(argument.otherwise()),
                                        Sql.literal(argument.help()))))
                .collect(joining(", "));
        return "SELECT * FROM values('view String, argument String, required Bool, by_default String, description String', "
                + rows + ")";
    }
}

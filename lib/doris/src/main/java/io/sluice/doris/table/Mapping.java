package io.sluice.doris.table;

import static java.util.stream.Collectors.joining;

import io.sluice.core.SluiceException;
import io.sluice.core.load.ColumnInputs;
import io.sluice.core.plan.ColumnNames;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.Token;
import io.sluice.core.sql.Tokens;
import io.sluice.doris.DorisSql;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The columns that are sent, and the expressions by which Doris derives others from them.
 *
 * @param table all its columns
 * @param sent the table's own, and then those that only expressions read
 * @param derived by the column's name in the table
 */
public record Mapping(List<DorisColumn> table, List<DorisColumn> sent, Map<String, String> derived)
        implements Serializable {
    /** Words in an expression that name no column. */
    private static final Pattern KEYWORD = Pattern.compile(
            "(?i)and|as|between|case|else|end|false|in|is|like|not|null|or|regexp|then|true|when|div|interval");

    /** @param expressions by the name of a column, in any letter case */
    public static Mapping of(List<DorisColumn> table, Map<String, String> expressions) {
        Map<String, String> derived = new LinkedHashMap<>();
        Set<String> read = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        expressions.forEach((name, expression) -> {
            DorisColumn column = table.stream()
                    .filter(candidate -> candidate.name().equalsIgnoreCase(name.strip()) && !candidate.generated())
                    .findFirst()
                    .orElseThrow(() -> new SluiceException("the table has no column " + name + " to derive"));
            derived.put(column.name(), expression.strip());
            read.addAll(namesIn(expression));
        });
        List<DorisColumn> sent = new ArrayList<>();
        for (DorisColumn column : table) {
            boolean state = DorisTypes.isState(column.type());
            if (state && !derived.containsKey(column.name()) && !column.generated()) {
                throw new SluiceException(
                        "the column %s is of the type %s, so say how it is made, such as --derive '%s=%s(user_id)'"
                                .formatted(
                                        column.name(),
                                        column.type(),
                                        column.name(),
                                        column.type().equalsIgnoreCase("hll") ? "hll_hash" : "to_bitmap_with_check"));
            }
            if (!state && !column.generated() && (read.remove(column.name()) || !derived.containsKey(column.name()))) {
                sent.add(column);
            }
        }
        read.forEach(name -> sent.add(DorisColumn.ofText(name)));
        return new Mapping(table, sent, derived);
    }

    public boolean suitsArrow() {
        return derived.isEmpty() && sent.stream().allMatch(DorisColumn::suitsArrow);
    }

    public List<String> names() {
        return sent.stream().map(DorisColumn::name).toList();
    }

    /** Those that only expressions read. */
    public List<String> furtherNames() {
        return sent.stream()
                .filter(column -> !table.contains(column))
                .map(DorisColumn::name)
                .toList();
    }

    /** For Stream Load's header and Routine Load's clause. */
    public String columns(List<String> fields) {
        String list = DorisSql.identifiers(fields)
                + derived.entrySet().stream()
                        .map(entry -> ", " + DorisSql.identifier(entry.getKey()) + "=" + entry.getValue())
                        .collect(joining());
        if (list.chars().anyMatch(Character::isISOControl)) {
            throw new SluiceException("a column's name or expression has a line break or another control character");
        }
        return list;
    }

    /** @param now in ISO form, for defaults such as CURRENT_TIMESTAMP */
    public ColumnInputs inputs(ColumnNames names, String zone, String now) {
        // A column that is renamed to itself must be in the input, so a misspelt one is no column of NULLs.
        Map<String, String> renamed = new HashMap<>(names.renamed());
        furtherNames().stream()
                .filter(name -> names.renamed().values().stream().noneMatch(name::equalsIgnoreCase))
                .forEach(name -> renamed.put(name, name));
        return new ColumnInputs(
                Stream.concat(sent.stream(), table.stream().filter(DorisColumn::generated))
                        .map(DorisColumn::definition)
                        .toList(),
                sent.stream().map(DorisColumn::held).toList(),
                new ColumnNames(renamed, names.skipped(), names.skipsUnknown()),
                zone,
                (column, writer) -> sent.get(column).addOmitted(writer, now));
    }

    /** A name in backticks always counts. */
    private static List<String> namesIn(String expression) {
        Tokens tokens = Tokens.of(expression);
        if (tokens.isEmpty()
                || tokens.split(",").size() > 1
                || tokens.list().stream().mapToInt(Token::nesting).sum() != 0) {
            throw new SluiceException(Sql.literal(expression) + " is not one expression");
        }
        return IntStream.range(0, tokens.size())
                .filter(i -> tokens.get(i).source().startsWith("`")
                        || (tokens.get(i).kind() == Token.Kind.WORD
                                && !KEYWORD.matcher(tokens.get(i).value()).matches()
                                && !tokens.is(i + 1, "(")
                                && !tokens.is(i - 1, "as")
                                && !tokens.is(i - 2, "interval")))
                .mapToObj(i -> tokens.get(i).value())
                .toList();
    }
}

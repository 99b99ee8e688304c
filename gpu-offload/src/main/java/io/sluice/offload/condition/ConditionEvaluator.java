package io.sluice.offload.condition;

import static java.util.Objects.requireNonNull;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.eval.Evaluator;
import io.sluice.core.eval.Functions;
import io.sluice.core.sql.Tokens;
import io.sluice.core.vector.Block;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;

/**
 * Has the engine evaluate expressions over values that the sidecar sends. It asks as a user without grants, which is
 * what keeps an expression from reading any table, file or URL; no check of its syntax could.
 */
public final class ConditionEvaluator {
    private static final Duration TIME_LIMIT = Duration.ofMinutes(1);
    /** Not deterministic, but the same for every row of a query. */
    private static final Set<String> CLOCKS =
            Set.of("now", "now64", "today", "yesterday", "current_date", "current_timestamp", "curdate");

    private final ClickHouse reader;
    private final ClickHouse account;
    private final DictionaryCalls dictionaries;
    /** Filled by the first {@link #checkAccount}. */
    private final AtomicReference<Functions> functions;

    public ConditionEvaluator(ClickHouse reader, ClickHouse account) {
        this(reader, account, List.of(), new AtomicReference<>());
    }

    private ConditionEvaluator(
            ClickHouse reader, ClickHouse account, List<String> dictionaries, AtomicReference<Functions> functions) {
        this.reader = reader;
        this.account = account;
        this.dictionaries = new DictionaryCalls(new Evaluator(reader), evaluator(), dictionaries);
        this.functions = functions;
    }

    /** @param zone empty for the server's */
    public ConditionEvaluator with(String zone, List<String> listedDictionaries) {
        return new ConditionEvaluator(reader, account.with("session_timezone", zone), listedDictionaries, functions);
    }

    public void checkAccount() {
        if (!account.query("SHOW GRANTS FINAL").isEmpty()) {
            throw new SluiceException(
                    "the user '" + account.account().user() + "' evaluates conditions, and so must have no grants");
        }
        functions.set(Functions.of(reader).trusting(name -> CLOCKS.contains(name) || DictionaryCalls.isLookup(name)));
    }

    String zone() {
        return account.parameters().getOrDefault("session_timezone", "");
    }

    /** One result for each distinct value is right only if the value decides it. */
    void checkSteady(Tokens expression) {
        if (functions.get() == null) {
            checkAccount();
        }
        requireNonNull(functions.get()).unsteadyCall(expression).ifPresent(call -> {
            throw new SluiceException(
                    "an expression cannot call " + call + ", whose value does not follow from the row");
        });
    }

    /** Whether a later query would get the same results. */
    static boolean isLasting(String expression) {
        Tokens tokens = Tokens.of(expression);
        return tokens.list().stream()
                        .noneMatch(token ->
                                token.isName() && CLOCKS.contains(token.value().toLowerCase(Locale.ROOT)))
                && tokens.calls().stream().noneMatch(DictionaryCalls::isLookup);
    }

    /** For each condition, a byte for each row: 1 if it is true, 0 if false or NULL. */
    List<byte[]> test(List<String> conditions, Block values, int rows) {
        Block result = evaluate(
                conditions.stream().map(sql -> "if((" + sql + ") != 0, 1, 0)").toList(), values, rows);
        return IntStream.range(0, conditions.size())
                .mapToObj(i -> rows == 0
                        ? new byte[0]
                        : Arrays.copyOf(result.fixed(i).data().array(), rows))
                .toList();
    }

    Block evaluate(List<String> expressions, Block values, int rows) {
        if (rows == 1) {
            evaluate(
                    expressions,
                    Block.empty(values.columns()),
                    0); // an aggregate gives one value too, but also for no rows
        }
        DictionaryCalls.Resolved resolved = dictionaries.resolve(expressions, values, rows);
        return evaluator().evaluate(resolved.expressions(), resolved.values(), rows);
    }

    private Evaluator evaluator() {
        return new Evaluator(account.with("max_execution_time", TIME_LIMIT.toSeconds()));
    }
}

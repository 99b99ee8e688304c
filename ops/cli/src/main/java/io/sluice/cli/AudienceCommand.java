package io.sluice.cli;

import static java.util.stream.Collectors.toMap;

import io.sluice.audience.Audiences;
import io.sluice.audience.Catalog;
import io.sluice.audience.Expression;
import io.sluice.audience.Formula;
import io.sluice.audience.Loading;
import io.sluice.audience.Members;
import io.sluice.audience.Questions;
import io.sluice.audience.Space;
import io.sluice.cli.local.LocalSpark;
import io.sluice.cli.local.Services;
import io.sluice.command.AccessOptions;
import io.sluice.command.ConnectionOptions;
import io.sluice.command.TagOptions;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ResultRow;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "audience",
        description = "Keep tags and audiences as bitmaps, and ask about them.",
        footer = "%nExample: sluice audience size \"os = 'ios' AND city IN ('Oslo', 'Lima') AND NOT buyers\"",
        subcommands = AudienceCommand.Tags.class)
final class AudienceCommand {
    private static final String WHO = "A saved audience, or an expression over tags and audiences.";

    /** Which audiences. */
    static final class Target {
        @Mixin
        ConnectionOptions connection;

        @Mixin
        AccessOptions access;

        @Option(names = "--database", paramLabel = "DB", description = "Default: audiences.")
        String database = "audiences";

        Space space() {
            return Space.open(Services.connect(connection), database);
        }

        Audiences audiences() {
            Space space = space();
            return new Audiences(space, new Loading(space.entry(), access.access(space.entry()), access.workDatabase));
        }
    }

    /** A question, which all see at the same versions. */
    private record Asking(Space space, Questions questions, Map<String, Catalog.Entry> entries) {
        static Asking of(Target target) {
            Space space = target.space();
            return new Asking(space, new Questions(space), new Catalog(space).current());
        }

        Formula who(String expression) {
            return Expression.compile(expression, entries);
        }
    }

    @Command(name = "tags")
    static final class Tags implements Callable<Integer> {
        @Spec
        private CommandSpec spec;

        @Mixin
        private TagOptions options;

        @Override
        public Integer call() throws IOException, InterruptedException {
            options.checkInput();
            return LocalSpark.bundled()
                    .load(
                            Services.connect(options.connection),
                            spec.root().commandLine().getParseResult().originalArgs());
        }
    }

    /** What an audience is made from. */
    static final class Origin {
        @Option(names = "--where", paramLabel = "EXPRESSION", description = "Over tags and other audiences.")
        @Nullable
        String expression;

        @Option(names = "--query", paramLabel = "SQL", description = "A query for one column of ids.")
        @Nullable
        String query;

        @Option(names = "--file", paramLabel = "FILE", description = "An id on each line, or CSV with --column.")
        @Nullable
        Path file;

        @Option(
                names = "--funnel",
                arity = "2",
                paramLabel = "DB.TABLE ARGUMENTS",
                hideParamSyntax = true,
                description = "A dataset, and the arguments of its funnel_users view.")
        List<String> funnel = new ArrayList<>();
    }

    @Command(
            name = "init",
            description = "Create the tables and views on every node. Run it again after adding a shard.",
            footer = "%nExample: sluice audience init --id-type UInt64 --cluster sandbox")
    void init(
            @Mixin Target target,
            @Option(
                            names = "--id-type",
                            required = true,
                            paramLabel = "TYPE",
                            description = "An integer type, String or UUID.")
                    String idType,
            @Option(
                            names = "--cluster",
                            paramLabel = "NAME",
                            defaultValue = "",
                            description = "Default: only the node at the URL.")
                    String cluster) {
        var _ = Space.create(Services.connect(target.connection), target.database, idType, cluster);
        System.out.println("The database " + target.database + " is ready for `sluice audience tags` and `save`");
    }

    @Command(
            name = "save",
            description = "Save an audience as it is now, in place of any with its name.",
            footer = "%nExample: sluice audience save young_ios --where \"os = 'ios' AND age < 30\"")
    void save(
            @Mixin Target target,
            @Mixin ReportOptions report,
            @Parameters(paramLabel = "NAME") String name,
            @CommandLine.ArgGroup(multiplicity = "1") Origin origin,
            @Option(names = "--column", paramLabel = "NAME", description = "The file's column of ids.") @Nullable
                    String column) {
        Audiences audiences = target.audiences();
        long users;
        if (origin.expression != null) {
            users = audiences.save(name, origin.expression);
        } else if (origin.file != null) {
            users = audiences.save(
                    name, IdFile.read(origin.file, column, audiences.space()), "the file " + origin.file.getFileName());
        } else {
            String query = origin.query != null
                    ? origin.query
                    : funnelUsers(TableName.parse(origin.funnel.get(0)), origin.funnel.get(1));
            users = audiences.save(name, Members.of(audiences.space(), query), query);
        }
        report.print(
                Map.of("audience", name, "users", users),
                String.format(Locale.ROOT, "Saved %s: %,d users", name, users));
    }

    @Command(
            name = "split",
            description = "Save stable groups of an audience.",
            footer = "%nExample: sluice audience split young_ios --into control=90,trial=10 --salt spring")
    void split(
            @Mixin Target target,
            @Mixin ReportOptions report,
            @Parameters(paramLabel = "WHO", description = WHO) String who,
            @Option(names = "--into", required = true, split = ",", paramLabel = "NAME=WEIGHT")
                    Map<String, Integer> groups,
            @Option(
                            names = "--salt",
                            required = true,
                            paramLabel = "TEXT",
                            description = "Names the experiment. Another salt gives independent groups.")
                    String salt) {
        List<Long> sizes = target.audiences().split(who, groups, salt);
        List<String> names = List.copyOf(groups.keySet());
        print(
                report,
                List.of("audience", "users"),
                IntStream.range(0, names.size())
                        .mapToObj(i -> List.<Object>of(names.get(i), sizes.get(i)))
                        .toList());
    }

    @Command(
            name = "size",
            description = "Count users.",
            footer = "%nExample: sluice audience size \"os = 'ios' AND NOT buyers\"")
    void size(@Mixin Target target, @Parameters(paramLabel = "WHO", description = WHO) String who) {
        Asking ask = Asking.of(target);
        System.out.println(ask.space.entry().value(ask.questions.size(ask.who(who))));
    }

    @Command(
            name = "breakdown",
            description = "Count users by a tag's values.",
            footer = "%nExample: sluice audience breakdown young_ios --by brands")
    void breakdown(
            @Mixin Target target,
            @Mixin ReportOptions report,
            @Parameters(paramLabel = "WHO", description = WHO) String who,
            @Option(names = "--by", required = true, paramLabel = "TAG") String tag) {
        Asking ask = Asking.of(target);
        String sql = ask.questions.breakdown(ask.who(who), Catalog.require(ask.entries, Catalog.Kind.TAG, tag));
        print(
                report,
                List.of("value", "users"),
                ask.space.entry().with("format_tsv_null_representation", "(none)").query(sql).stream()
                        .map(row -> List.<Object>of(row.text(0), row.number(1)))
                        .toList());
    }

    @Command(
            name = "overlap",
            description = "Count the users that each two have in common.",
            footer = "%nExample: sluice audience overlap buyers young_ios \"city = 'Oslo'\"")
    void overlap(
            @Mixin Target target,
            @Mixin ReportOptions report,
            @Parameters(arity = "2..*", paramLabel = "WHO", description = WHO) List<String> all) {
        Asking ask = Asking.of(target);
        List<List<Object>> rows = new ArrayList<>();
        for (int a = 0; a < all.size(); a++) {
            for (String b : all.subList(a + 1, all.size())) {
                ResultRow counts = ask.space
                        .entry()
                        .query(ask.questions.overlap(ask.who(all.get(a)), ask.who(b)))
                        .getFirst();
                rows.add(List.of(all.get(a), b, counts.number(0), counts.number(1), counts.number(2)));
            }
        }
        print(report, List.of("a", "b", "a_users", "b_users", "shared_users"), rows);
    }

    @Command(
            name = "contains",
            description = "Print true or false for one user.",
            footer = "%nExample: sluice audience contains buyers 4711")
    void contains(
            @Mixin Target target,
            @Parameters(paramLabel = "WHO", description = WHO) String who,
            @Parameters(paramLabel = "ID") String id) {
        Asking ask = Asking.of(target);
        System.out.println(ask.space.entry().value(ask.questions.contains(ask.who(who), Sql.literal(id))));
    }

    @Command(
            name = "export",
            description = "Print the original ids, one on each line, as CSV.",
            footer = "%nExample: sluice audience export buyers > buyers.csv")
    void export(@Mixin Target target, @Parameters(paramLabel = "WHO", description = WHO) String who) {
        Asking ask = Asking.of(target);
        ask.space.entry().read(ask.questions.members(ask.who(who)), "CSV", in -> in.transferTo(System.out));
        if (System.out.checkError()) {
            throw new SluiceException("the output could not be written whole");
        }
    }

    @Command(name = "list", description = "List the tags and audiences.", footer = "%nExample: sluice audience list")
    void list(@Mixin Target target, @Mixin ReportOptions report) {
        print(
                report,
                List.of("name", "kind", "made", "from"),
                Asking.of(target).entries.values().stream()
                        .map(entry -> List.<Object>of(
                                entry.name(),
                                entry.kind().name().toLowerCase(Locale.ROOT),
                                entry.time() + " UTC",
                                entry.kind() == Catalog.Kind.AUDIENCE
                                        ? entry.detail().source().replaceAll("\\s+", " ")
                                        : (entry.detail().several() ? "several of " : "")
                                                + entry.detail().type()))
                        .toList());
    }

    @Command(
            name = "drop",
            description = "Remove a tag or an audience.",
            footer = "%nExample: sluice audience drop young_ios")
    void drop(@Mixin Target target, @Parameters(paramLabel = "NAME") String name) {
        Audiences audiences = target.audiences();
        new Catalog(audiences.space()).drop(name, audiences.loading().access());
    }

    private static String funnelUsers(TableName dataset, String arguments) {
        return "SELECT user FROM " + new TableName(dataset.database(), dataset.table() + "_funnel_users").sql() + "("
                + arguments + ")";
    }

    private static void print(ReportOptions report, List<String> header, List<List<Object>> rows) {
        report.print(
                rows.stream()
                        .map(row -> IntStream.range(0, row.size())
                                .boxed()
                                .collect(toMap(header::get, row::get, (first, _) -> first, LinkedHashMap::new)))
                        .toList(),
                ReportOptions.table(header, rows));
    }
}

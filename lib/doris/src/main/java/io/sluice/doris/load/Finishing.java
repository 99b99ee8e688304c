package io.sluice.doris.load;

import io.sluice.core.SluiceException;
import io.sluice.core.client.HttpException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/** Carries out a decision, whichever run made it. Every step can be repeated. */
record Finishing(DorisSettings settings, Plan plan, Commits journal, TemporaryPartitions temporary, Uploads uploads) {
    Commit run(Commit decided, Tasks input) {
        Commit commit = decided;
        StreamLoad client = plan.client();
        while (!commit.done()) {
            List<Boolean> committed =
                    Uploads.each(commit.uploads(), upload -> upload.rows() == 0 || commit(client, upload));
            List<Integer> lost = IntStream.range(0, committed.size())
                    .filter(task -> !committed.get(task))
                    .boxed()
                    .toList();
            if (!lost.isEmpty()) {
                commit = sendAgain(commit, input, lost);
            } else if (temporary.swap(commit.swaps()) || settings.forgotten() == DorisSettings.Forgotten.COMMITTED) {
                commit = journal.append(commit.next(commit.uploads(), true));
            } else {
                throw new SluiceException(
                        "its partitions have since been dropped or replaced; to leave it at that, add --forgotten committed");
            }
        }
        return commit;
    }

    /** Returns true once its rows are visible, and false if they never will be. */
    private boolean commit(StreamLoad client, Upload upload) {
        AtomicBoolean seen = new AtomicBoolean();
        return settings.access().retry().call(() -> switch (client.commit(upload.transaction())) {
            case VISIBLE -> true;
            case ABORTED -> false;
            case COMMITTED -> {
                seen.set(true);
                throw new HttpException(
                        HttpException.BUSY, "Doris has not yet published the transaction " + upload.transaction());
            }
            case FORGOTTEN -> {
                if (!seen.get() && settings.forgotten() == DorisSettings.Forgotten.STOP) {
                    throw new SluiceException(
                            "Doris no longer remembers whether it committed the transaction %d, with %d rows; look in the table, and add --forgotten committed or --forgotten aborted"
                                    .formatted(upload.transaction(), upload.rows()));
                }
                yield seen.get() || settings.forgotten() == DorisSettings.Forgotten.COMMITTED;
            }
        });
    }

    /** For transactions that timed out after the decision. Their tasks must give the same rows again. */
    private Commit sendAgain(Commit commit, Tasks input, List<Integer> lost) {
        List<Upload> all = new ArrayList<>(commit.uploads());
        try {
            List<Upload> sent = input.count() == all.size()
                    ? uploads.send(plan.into(commit.swaps(), commit.now()), input, lost)
                    : List.of();
            for (int i = 0; i < lost.size(); i++) {
                if (sent.isEmpty()
                        || all.set(lost.get(i), sent.get(i)).digest()
                                != sent.get(i).digest()) {
                    throw new SluiceException(
                            "Doris aborted %d of its %d transactions, and their rows can be sent again only if the input is split among the tasks as it was, so use the same cores and settings"
                                    .formatted(lost.size(), all.size()));
                }
            }
            uploads.release();
            Commit standing = journal.append(commit.next(all, false));
            uploads.abort(sent.stream()
                    .filter(upload -> !standing.uploads().contains(upload))
                    .toList());
            return standing;
        } finally {
            uploads.abort();
        }
    }
}

package io.sluice.doris.load;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.HttpException;
import io.sluice.doris.rows.Encoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** One run's transactions, until they are decided on. */
final class Uploads {
    private static final int MAX_ROUNDS = 6;
    private static final int CALLS_AT_ONCE = 8;

    private final DorisSettings settings;
    private final StreamLoad client;
    private final String prefix;
    /** Those that may be open. A failed job reports none, so they are listed before it starts. */
    private final Set<String> labels = ConcurrentHashMap.newKeySet();

    private Encoder.Encoding encoding;
    private int round;

    Uploads(DorisSettings settings, Plan plan, String prefix) {
        this.settings = settings;
        this.client = plan.client();
        this.prefix = prefix;
        this.encoding = settings.encoding()
                .orElse(plan.mapping().suitsArrow() ? Encoder.Encoding.ARROW : Encoder.Encoding.JSON);
    }

    Encoder.Encoding encoding() {
        return encoding;
    }

    /** An upload for each of the tasks, all of them seen to be waiting after the last has ended. */
    List<Upload> send(Plan plan, Tasks input, List<Integer> tasks) {
        Map<Integer, Upload> done = new HashMap<>();
        List<Integer> left = tasks;
        for (int tries = 1; !left.isEmpty(); tries++) {
            long rate = settings.maxBytesPerSecond();
            Uploader uploader = new Uploader(
                    plan,
                    encoding,
                    prefix + "_" + round++,
                    rate == 0 ? 0 : Math.max(1, rate / Math.min(input.slots(), left.size())));
            left.forEach(task -> labels.add(uploader.label(task, Tasks.FIRST_ATTEMPT)));
            List<Uploader.Result> results = input.run(uploader, left);
            for (int i = 0; i < left.size(); i++) {
                Upload upload = results.get(i).upload();
                if (upload != null) {
                    done.put(left.get(i), upload);
                    labels.add(upload.label());
                }
            }
            left = tasks.stream().filter(task -> !done.containsKey(task)).toList();
            prepareRetry(
                    results.stream()
                            .map(Uploader.Result::failure)
                            .filter(Objects::nonNull)
                            .toList(),
                    tries);
        }
        List<Upload> uploads = tasks.stream().map(done::get).toList();
        if (each(
                        uploads,
                        upload -> upload.rows() == 0
                                || settings.access()
                                        .retry()
                                        .call(() -> client.isWaiting(upload, plan.headers(encoding))))
                .contains(false)) {
            throw new SluiceException(
                    "Doris aborted a task's transaction before the last task had ended; it waits an hour unless its stream_load_default_precommit_timeout_second is raised, so raise that or load less at a time");
        }
        return uploads;
    }

    /** From now on, {@link #abort} leaves them alone. */
    void release() {
        labels.clear();
    }

    void abort() {
        AtomicBoolean answers = new AtomicBoolean(true);
        labels.remove("");
        var unused =
                each(List.copyOf(labels), label -> answers.get() && (client.abort(label) || answers.getAndSet(false)));
        labels.clear();
    }

    void abort(List<Upload> uploads) {
        uploads.forEach(upload -> labels.add(upload.label()));
        abort();
    }

    /** Calls Doris for each item, a few at a time. */
    static <T, R> List<R> each(List<T> items, Function<T, R> call) {
        List<R> results = new ArrayList<>();
        for (int from = 0; from < items.size(); from += CALLS_AT_ONCE) {
            results.addAll(Parallel.map(items.subList(from, Math.min(items.size(), from + CALLS_AT_ONCE)), call));
        }
        return results;
    }

    private void prepareRetry(List<HttpException> failures, int tries) {
        for (HttpException failure : failures) {
            if (failure instanceof Encoder.NeedsJson && settings.encoding().isEmpty()) {
                encoding = Encoder.Encoding.JSON;
            } else if (tries >= MAX_ROUNDS || failure instanceof Encoder.NeedsJson) {
                throw failure;
            }
        }
        if (!failures.isEmpty()) {
            // From a tenth of a second up to 25 by default, for a backend that has to restart or compact.
            Parallel.sleep(settings.access().patience().dividedBy(6000).multipliedBy(1L << (2 * (tries - 1))));
        }
    }
}

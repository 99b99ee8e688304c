package io.sluice.doris.routine;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.Retry;
import io.sluice.core.sql.TableName;
import io.sluice.doris.DorisSql;
import io.sluice.doris.Frontend;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** The jobs of one database. */
public record RoutineLoads(Frontend frontend, String database) {
    private static final Retry RETRY = new Retry(Duration.ofMinutes(1));

    /** Those that run or are paused. */
    public List<JobStatus> all() {
        frontend.execute("USE " + DorisSql.identifier(database));
        return frontend.query("SHOW ROUTINE LOAD").stream().map(JobStatus::of).toList();
    }

    public JobStatus status(String name) {
        List<JobStatus> jobs = RETRY.call(this::all);
        return jobs.stream()
                .filter(job -> job.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new SluiceException("the database " + database + " has no job " + name + "; it has "
                        + jobs.stream().map(JobStatus::name).toList()));
    }

    public Sample watch(String name, Duration window) {
        JobStatus first = status(name);
        Parallel.sleep(first.runs() ? window : Duration.ZERO);
        return Sample.between(first, status(name), window);
    }

    /** Doris alters only a paused job. It is resumed whatever happens meanwhile, also if this process is told to end. */
    public void apply(String name, Batching batching) {
        JobStatus before = status(name);
        if (!before.runs()) {
            throw new SluiceException("the job is " + before.state() + ", and is left so: " + before.reason());
        }
        Object pause = new Object();
        AtomicBoolean ending = new AtomicBoolean();
        Thread waiter = new Thread(() -> {
            synchronized (pause) {
                ending.set(true);
            }
        });
        Runtime.getRuntime().addShutdownHook(waiter);
        synchronized (pause) {
            if (ending.get()) {
                return;
            }
            try {
                frontend.execute("PAUSE ROUTINE LOAD FOR " + job(name));
                RETRY.run(() -> frontend.execute("ALTER ROUTINE LOAD FOR " + job(name) + " PROPERTIES "
                        + DorisSql.properties(batching.properties())));
            } finally {
                resume(name);
            }
        }
    }

    public String resumption(String name) {
        return "RESUME ROUTINE LOAD FOR " + job(name);
    }

    private void resume(String name) {
        try {
            RETRY.run(() -> {
                if (!status(name).runs()) {
                    frontend.execute(resumption(name));
                }
            });
        } catch (SluiceException e) {
            throw new SluiceException(
                    "the job may still be paused, so run " + resumption(name) + ": " + e.getMessage(), e);
        }
    }

    private String job(String name) {
        return DorisSql.table(new TableName(database, name));
    }
}

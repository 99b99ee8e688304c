package io.sluice.cli.doctor;

import io.sluice.core.SluiceException;
import java.util.Locale;
import java.util.function.Supplier;

/** @param advice what to do; empty if all is well */
public record Finding(Level level, String subject, String check, String detail, String advice) {
    public enum Level {
        OK,
        WARN,
        FAIL
    }

    /** What is known before the subject and the check are. */
    record Verdict(Level level, String detail, String advice) {
        static Verdict ok(String detail) {
            return new Verdict(Level.OK, detail, "");
        }

        static Verdict unless(boolean wrong, Level level, String detail, String advice) {
            return wrong ? new Verdict(level, detail, advice) : ok(detail);
        }
    }

    /** A check that cannot be made is a finding of this level and advice. */
    static Finding of(String subject, String check, Level level, String advice, Supplier<Verdict> test) {
        try {
            Verdict verdict = test.get();
            return new Finding(verdict.level, subject, check, verdict.detail, verdict.advice);
        } catch (SluiceException e) {
            String reason = e.getMessage().lines().findFirst().orElse("");
            return reason.matches(".*(Not enough privileges|lacks the grant).*")
                    ? new Finding(
                            Level.WARN,
                            subject,
                            check,
                            "not checked: " + reason,
                            "grant that, or run the doctor as another user")
                    : new Finding(level, subject, check, reason, advice);
        }
    }

    public String text() {
        return "  %-4s  %-11s  %s%s"
                .formatted(
                        level.name().toLowerCase(Locale.ROOT),
                        check,
                        detail,
                        advice.isEmpty() ? "" : "\n" + " ".repeat(21) + "-> " + advice);
    }
}

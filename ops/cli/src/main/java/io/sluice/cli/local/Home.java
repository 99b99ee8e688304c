package io.sluice.cli.local;

import io.sluice.core.SluiceException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where the launcher says that Sluice is: in a checkout, or unpacked from a release. */
public enum Home {
    SPARK_JAR("bulkload-spark/target/sluice-spark.jar", "spark/sluice-spark.jar"),
    SPARK_RUNTIME("ops/spark4/target/jars", "spark/jars"),
    RECEIVE_OPTIONS("ops/release/files/bin/receive.options", "bin/receive.options");

    private final String inCheckout;
    private final String inRelease;

    Home(String inCheckout, String inRelease) {
        this.inCheckout = inCheckout;
        this.inRelease = inRelease;
    }

    public Path path() {
        return root().resolve(isCheckout() ? inCheckout : inRelease);
    }

    /** How the user calls it. */
    public static String command() {
        return isCheckout() ? "./sluice" : "sluice";
    }

    /** A file that only a checkout's build makes. */
    public static Path built(String relative) {
        if (!isCheckout()) {
            throw new SluiceException("a release does not have the peers that this needs; run it from a checkout");
        }
        return root().resolve(relative).normalize();
    }

    private static boolean isCheckout() {
        return Files.exists(root().resolve("pom.xml"));
    }

    private static Path root() {
        return Path.of(System.getProperty("sluice.home", ".")).toAbsolutePath().normalize();
    }
}

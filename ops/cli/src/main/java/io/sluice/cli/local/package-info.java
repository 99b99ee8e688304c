/** What the commands start on this machine: a sandbox's services, and Spark. */
@NullMarked
package io.sluice.cli.local;

import org.jspecify.annotations.NullMarked;

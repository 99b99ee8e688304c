/**
 * DataReceive: the service beside each node that takes parts, verifies them and attaches them once their load commits.
 * It has no account of its own, and asks the node as its caller.
 */
@NullMarked
package io.sluice.receive;

import org.jspecify.annotations.NullMarked;

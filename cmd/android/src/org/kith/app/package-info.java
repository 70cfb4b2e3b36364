/**
 * A shell around the kith program: it keeps the daemon running, and shows its page. It holds no rules.
 * There are no lambdas here, since dx cannot translate them.
 */
package org.kith.app;

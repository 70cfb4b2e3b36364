// Package syncing tests the sync packages over real hosts and real replicas,
// below the use cases, where a member can be made to misbehave.
package syncing

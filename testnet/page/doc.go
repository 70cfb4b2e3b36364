// Package page tests the page in Chromium, against the built program.
package page

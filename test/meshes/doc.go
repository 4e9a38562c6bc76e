// Package meshes holds the tests against real meshes, proxies and their neighbours, a folder for each.
// It is a module of its own, so that their libraries stay out of the product's. See docs/contributing/lab.md.
package meshes

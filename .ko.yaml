# make image builds on this base. make dist builds on an empty one; see hack/dist/images.sh.
defaultBaseImage: gcr.io/distroless/static:nonroot
defaultPlatforms: [linux/amd64, linux/arm64]
defaultLdflags: [-s, -w, "-X serin.dev/serin/internal/version.stamped={{.Env.VERSION}}"]

module github.com/tagprobe/tagprobe/test/e2e

go 1.26.0

require github.com/tagprobe/tagprobe v0.0.0

replace github.com/tagprobe/tagprobe => ../..

module github.com/kval-lint/kval-lint/internal/kube/projects/generate

go 1.26

package snapshot

import "io/fs"

// Open implements fs.FS.
func (r *Files) Open(name string) (fs.File, error) {
	r.record(name, content)
	return r.base.Open(name)
}

// Stat implements fs.StatFS.
func (r *Files) Stat(name string) (fs.FileInfo, error) {
	r.record(name, presence)
	return fs.Stat(r.base, name)
}

// Lstat implements fs.ReadLinkFS.
func (r *Files) Lstat(name string) (fs.FileInfo, error) {
	r.record(name, presence)
	return fs.Lstat(r.base, name)
}

// ReadLink implements fs.ReadLinkFS.
func (r *Files) ReadLink(name string) (string, error) {
	r.record(name, content)
	return fs.ReadLink(r.base, name)
}

// ReadDir implements fs.ReadDirFS.
func (r *Files) ReadDir(name string) ([]fs.DirEntry, error) {
	r.record(name, listing)
	return fs.ReadDir(r.base, name)
}

package remote

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
)

// mostTarBytes leaves room for the headers of the largest chart that Helm unpacks.
const mostTarBytes = 2 * limits.ArchiveBytes

// CheckWhole verifies a chart archive's own checksums. Helm stops reading before
// them, and so takes a damaged archive.
func CheckWhole(archive []byte) error {
	packed := bytes.NewReader(archive)
	unzipped, err := gzip.NewReader(packed)
	if err != nil {
		return err
	}
	for left := int64(mostTarBytes); ; {
		unzipped.Multistream(false)
		size, err := io.CopyN(io.Discard, unzipped, left)
		if err == nil {
			return fmt.Errorf("unpacked, it is larger than the limit of %d MiB", limits.ArchiveBytes>>20)
		} else if !errors.Is(err, io.EOF) {
			return err
		}
		// What follows the last stream is padding, which gzip ignores too.
		if left -= size; unzipped.Reset(packed) != nil {
			return nil //nolint:nilerr // no further stream
		}
	}
}

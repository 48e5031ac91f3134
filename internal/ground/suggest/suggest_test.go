package suggest

import "testing"

func TestNearest(t *testing.T) {
	fields := []string{"image", "imagePullPolicy", "name", "port", "ports", "tty"}
	for written, want := range map[string]Match{
		"imgae":             {Name: "image", Clear: true},
		"Name":              {Name: "name", OnlyCase: true, Clear: true},
		"image_pull_policy": {Name: "imagePullPolicy", Clear: true},
		"portz":             {Name: "port"}, // as near to ports
		"ttl":               {Name: "tty"},  // too short to be sure
		"command":           {},
	} {
		if got, found := Nearest(written, fields); got != want || found != (want.Name != "") {
			t.Errorf("%s: got %+v, %t, want %+v", written, got, found, want)
		}
	}
}

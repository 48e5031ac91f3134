package suggest

import (
	"strings"
	"testing"
)

func TestOnlyARealSlipIsOne(t *testing.T) {
	for want, pairs := range map[bool]string{
		true: `always:Always image_pull_policy:imagePullPolicy externalIps:externalIPs imgae:image contaners:containers
			immutible:immutable date:data dataa:data limit:limits tags:tag sise:size mage:image apVersion:apiVersion
			hostNetwrok:hostNetwork imagePulPolicy:imagePullPolicy maxxReplicas:maxReplicas mxaReplicas:maxReplicas hosPtort:hostPort runnAs:runAs`,
		false: `minReplicas:maxReplicas enableTLS:disableTLS ingress:egress ipv4:ipv6 port1:port2 server:server2 sha256:sha265
			runAsUid:runAsGid httpPort:httpsPort tlsMode:mtlsMode mtlsMode:tlsMode syncWrites:asyncWrites zoneA:zoneB zone:zoneB
			xOffset:yOffset nodeName:modeName contianres:containers image:image :a`,
	} {
		for _, pair := range strings.Fields(pairs) {
			if written, meant, _ := strings.Cut(pair, ":"); IsSlip(written, meant) != want {
				t.Errorf("IsSlip(%q, %q) is %v", written, meant, !want)
			}
		}
	}
}

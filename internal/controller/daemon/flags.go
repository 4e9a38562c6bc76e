package daemon

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/klog/v2"

	"serin.dev/serin/internal/controller"
	"serin.dev/serin/internal/outbound"
	"serin.dev/serin/internal/router/ingress"
	"serin.dev/serin/internal/router/providers"
)

// config is the command line.
type config struct {
	controller controller.Options

	kubeconfig, master string
	meshKubeconfig     string
	qps, burst         int
	address, port      string

	holdPort         int
	holdCertificates string

	elect             bool
	electionNamespace string

	memoryLimit           resource.QuantityValue
	profileAddress        string
	logLevel, logEncoding string
	replaceGlobals        bool
	printVersion          bool
	removeFinalizers      bool

	// unused are the flags and variables that were given and have no effect.
	unused []string
}

func parseFlags(args []string, output io.Writer) (config, error) {
	var c config
	o := &c.controller
	flags := flag.NewFlagSet("serin-controller", flag.ContinueOnError)
	flags.SetOutput(output)
	klog.InitFlags(flags)

	flags.StringVar(&c.kubeconfig, "kubeconfig", "", "Path of a kubeconfig. By default $KUBECONFIG, or the pod's service account.")
	flags.StringVar(&c.master, "master", "", "Address of the API server, in place of the kubeconfig's.")
	flags.IntVar(&c.qps, "kubeconfig-qps", 100, "Requests a second to the API server.")
	flags.IntVar(&c.burst, "kubeconfig-burst", 250, "Requests to the API server in one burst.")
	flags.StringVar(&c.meshKubeconfig, "kubeconfig-service-mesh", "", "Path of a kubeconfig for the cluster that holds the mesh's routing objects. By default the Canaries' own.")
	flags.StringVar(&o.Namespace, "namespace", "", "The one namespace to watch. By default all.")
	selector := flags.String("canary-selector", "", "A label selector for the Canaries that this controller handles. By default all.")
	flags.IntVar(&o.Workers, "threadiness", 16, "How many Canaries are worked on at once. Checks run apart from these.")

	flags.StringVar(&o.DefaultProvider, "mesh-provider", "istio", "Provider of Canaries that name none: "+strings.Join(providers.Names(), ", ")+".")
	flags.StringVar(&o.Router.IngressAnnotationsPrefix, "ingress-annotations-prefix", ingress.DefaultAnnotationsPrefix, "Prefix of the annotations that ingress-nginx reads.")
	flags.StringVar(&o.Router.IngressClass, "ingress-class", "", "ingressClassName of Contour's HTTPProxies.")
	flags.StringVar(&o.Analysis.MetricsServer, "metrics-server", "http://prometheus:9090", "Prometheus of Canaries that name none.")
	flags.BoolVar(&o.Analysis.NoCrossNamespaceRefs, "no-cross-namespace-refs", false, "Refuse Canaries that refer to another namespace.")
	allowedHosts := flags.String("allowed-hosts", "", "The only hosts that checks, hooks and alerts may reach, each a name, name:port or *.domain. By default all.")
	selectorLabels := flags.String("selector-labels", "app,name,app.kubernetes.io/name", "Labels, in order, one of which a target must select its pods by.")
	prefixes := flags.String("include-label-prefix", "", "Prefixes of the labels and annotations that the primary inherits, or * for all.")
	flags.BoolVar(&o.TrackConfigs, "enable-config-tracking", true, "Make ConfigMaps and Secrets part of a revision.")
	flags.DurationVar(&o.Release.MinInterval, "min-analysis-interval", 10*time.Second, "The shortest that a step can be.")
	flags.DurationVar(&o.Release.DrainDelay, "drain-delay", 15*time.Second, "How long pods outlive the route that led to them.")
	alerts := addAlertFlags(flags)

	flags.StringVar(&o.Consul.Address, "consul-address", "", "Address of this datacenter's Consul. By default $CONSUL_HTTP_ADDR. The token and TLS come from Consul's variables.")
	flags.DurationVar(&o.Consul.TurnTimeout, "consul-turn-timeout", 2*time.Minute, "How long this controller may be silent before another datacenter takes its turn away.")

	flags.BoolVar(&c.elect, "enable-leader-election", false, "Work only while holding the Lease "+flaggersLease+", or with -canary-selector that shard's own.")
	flags.StringVar(&c.electionNamespace, "leader-election-namespace", "kube-system", "Namespace of the Lease, unless -namespace is set.")
	flags.StringVar(&c.port, "port", "8080", "Port of /metrics, /healthz and /readyz.")
	flags.StringVar(&c.address, "bind-address", "", "Address to serve -port and -hold-port on. By default all.")
	flags.StringVar(&c.holdCertificates, "hold-cert-dir", "", "Folder with tls.crt and tls.key. If set, the hold is served as an admission webhook.")
	flags.IntVar(&c.holdPort, "hold-port", 9443, "Port of that webhook.")

	flags.Var(&c.memoryLimit, "memory-limit", "The container's memory limit, such as 512Mi. Garbage is collected more often near it. By default none.")
	flags.StringVar(&c.profileAddress, "profile-address", "", "host:port to serve Go's profiles on. By default none.")

	flags.StringVar(&c.logLevel, "log-level", "debug", "debug, info, warn or error.")
	flags.StringVar(&c.logEncoding, "zap-encoding", "json", "json or console.")
	flags.BoolVar(&c.replaceGlobals, "zap-replace-globals", false, "Make the logger zap's global one.")
	flags.BoolVar(&c.removeFinalizers, "remove-finalizers", false, "Take Serin's finalizer off the Canaries and exit, as the chart does when it is uninstalled.")
	flags.BoolVar(&c.printVersion, "version", false, "Print the version and exit.")

	flags.Duration("control-loop-interval", 10*time.Second, "No effect: Serin watches, and does not poll.")

	if err := flags.Parse(args); err != nil {
		return c, err
	}
	o.Consul.Address = cmp.Or(o.Consul.Address, os.Getenv("CONSUL_HTTP_ADDR"))
	o.Analysis.MeshProvider = o.DefaultProvider
	o.Workload.SelectorLabels, o.Workload.CopiedPrefixes = list(*selectorLabels), list(*prefixes)

	err := errors.Join(alerts.settle(&c), c.allowOnly(list(*allowedHosts)), c.handleOnly(*selector), c.check(flags.Args()))
	if err != nil {
		_, _ = fmt.Fprintln(output, err)
	}
	return c, err
}

func (c *config) allowOnly(entries []string) error {
	hosts, err := outbound.ParseHosts(entries)
	if err != nil {
		return fmt.Errorf("-allowed-hosts: %w", err)
	}
	c.controller.Analysis.Providers.AllowedHosts, c.controller.Webhooks.AllowedHosts = hosts, hosts
	return nil
}

func (c *config) handleOnly(selector string) (err error) {
	if c.controller.Selector, err = labels.Parse(selector); err != nil {
		return fmt.Errorf("-canary-selector: %w; write it as for kubectl --selector, such as shard=a or '!shard'", err)
	}
	return nil
}

func (c *config) check(extra []string) error {
	o := &c.controller
	_, knownProvider := providers.Lookup(o.DefaultProvider)
	_, badPort := strconv.ParseUint(c.port, 10, 16)
	switch {
	case len(extra) > 0:
		return errors.New("serin-controller takes only flags; write a boolean one as -name=false, with no space")
	case !knownProvider:
		return fmt.Errorf("-mesh-provider: there is no router for %q; use one of %s", o.DefaultProvider, strings.Join(providers.Names(), ", "))
	case len(validation.IsDNS1123Subdomain(o.Router.IngressAnnotationsPrefix)) > 0:
		return fmt.Errorf("-ingress-annotations-prefix: %q cannot begin an annotation; write it like %s", o.Router.IngressAnnotationsPrefix, ingress.DefaultAnnotationsPrefix)
	case len(o.Workload.SelectorLabels) == 0:
		return errors.New("-selector-labels: name at least one label")
	case o.Workers < 1:
		return errors.New("-threadiness: use 1 or more")
	case !c.memoryLimit.IsZero() && c.memoryLimit.Value() < 1<<20:
		return errors.New("-memory-limit: is less than 1Mi; write it with its unit, such as 512Mi")
	case o.Release.MinInterval <= 0:
		return errors.New("-min-analysis-interval: use a duration above 0")
	case o.Release.DrainDelay < 0:
		return errors.New("-drain-delay: use a duration of 0 or more")
	case o.Consul.TurnTimeout < time.Second:
		return errors.New("-consul-turn-timeout: use 1s or more")
	case strings.Contains(o.Consul.Address, "@"):
		return errors.New("-consul-address: holds credentials, which would show in conditions; move them to CONSUL_HTTP_AUTH")
	case badPort != nil:
		return fmt.Errorf("-port: %q is not a port; use a number up to 65535", c.port)
	case c.logEncoding != "json" && c.logEncoding != "console":
		return fmt.Errorf("-zap-encoding: %q is unknown; use json or console", c.logEncoding)
	}
	return nil
}

func list(commaSeparated string) []string {
	return strings.FieldsFunc(commaSeparated, func(r rune) bool { return r == ',' || r == ' ' })
}

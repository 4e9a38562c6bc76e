// Package hold serves the hold as an admission webhook, for clusters that have no MutatingAdmissionPolicy.
package hold

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/fields"
	"serin.dev/serin/internal/workload"
)

// Server reads tls.crt and tls.key from a folder, and follows changes to them. Every replica runs it, leader or not.
func Server(host string, port int, certificates string) webhook.Server {
	server := webhook.NewServer(webhook.Options{Host: host, Port: port, CertDir: certificates})
	server.Register("/hold", &admission.Webhook{Handler: admission.HandlerFunc(admit)})
	return server
}

func admit(_ context.Context, request admission.Request) admission.Response {
	var before, after unstructured.Unstructured
	var options metav1.UpdateOptions
	if err := errors.Join(before.UnmarshalJSON(request.OldObject.Raw), after.UnmarshalJSON(request.Object.Raw), json.Unmarshal(request.Options.Raw, &options)); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	switch {
	case options.FieldManager == fields.EditManager:
		after.SetManagedFields(before.GetManagedFields())
	case after.GroupVersionKind() == workload.ServiceKind:
		desired.KeepPin(&before, &after, options.FieldManager)
	default:
		if err := workload.Hold(&before, &after, options.FieldManager); err != nil {
			return admission.Denied(err.Error())
		}
	}
	held, err := after.MarshalJSON()
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return admission.PatchResponseFromRaw(request.Object.Raw, held)
}

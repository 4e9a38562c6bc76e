package lint

import (
	"context"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"serin.dev/serin/config"
)

// crdVersion validates the objects of one kind and version with the API server's own code.
type crdVersion struct {
	schema  *schema.Structural
	openAPI validation.SchemaValidator
	// rules are compiled when first needed, since that is slow.
	rules func() *cel.Validator
}

// crds has the CRDs of Flagger's and Serin's APIs, by kind and then by apiVersion.
var crds = sync.OnceValue(func() map[string]map[string]*crdVersion {
	all := map[string]map[string]*crdVersion{}
	for _, crd := range must(config.CRDs[apiextensionsv1.CustomResourceDefinition]()) {
		versions := map[string]*crdVersion{}
		for _, version := range crd.Spec.Versions {
			versions[crd.Spec.Group+"/"+version.Name] = newCRDVersion(version.Schema.OpenAPIV3Schema)
		}
		all[crd.Spec.Names.Kind] = versions
	}
	return all
})

func newCRDVersion(written *apiextensionsv1.JSONSchemaProps) *crdVersion {
	delete(written.Properties, "status")
	var props apiextensions.JSONSchemaProps
	must(&props, apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(written, &props, nil))
	structural := must(schema.NewStructural(&props))
	openAPI, _, err := validation.NewSchemaValidator(&props)
	rules := sync.OnceValue(func() *cel.Validator { return cel.NewValidator(structural, true, celconfig.PerCallLimit) })
	return &crdVersion{structural, must(openAPI, err), rules}
}

// must is for the CRDs, which are part of the program.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// validate prunes and defaults an object in place, and returns its unknown fields and OpenAPI errors.
func (v *crdVersion) validate(object map[string]any) (unknown []string, invalid field.ErrorList) {
	unknown = pruning.PruneWithOptions(object, v.schema, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(object, v.schema)
	defaulting.Default(object, v.schema)
	return unknown, append(validation.ValidateCustomResource(nil, object, v.openAPI), listtype.ValidateListSetsAndMaps(nil, v.schema, object)...)
}

// validateRules evaluates the CEL rules, which assume an object without OpenAPI errors.
func (v *crdVersion) validateRules(object map[string]any) field.ErrorList {
	broken, _ := v.rules().Validate(context.Background(), nil, v.schema, object, nil, celconfig.RuntimeCELCostBudget)
	return broken
}

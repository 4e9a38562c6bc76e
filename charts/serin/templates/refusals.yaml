{{- /* Values of Flagger's chart that cannot work here. All are reported at once, each with its reason and the way out. */}}
{{- $refusals := list }}
{{- $image := .Values.image }}

{{- /* Mirrors keep the last part of the name. */}}
{{- if and (contains "flagger" (base $image.repository)) (not (contains "serin" (base $image.repository))) }}
{{- $refusals = append $refusals (printf "image.repository: %s is Flagger's image, which cannot run with Serin's flags. Remove image.repository and image.tag, or name Serin's image." $image.repository) }}
{{- else if and (eq $image.repository "localhost/serin") (hasPrefix "1." (toString $image.tag)) (hasPrefix "0." .Chart.AppVersion) }}
{{- $refusals = append $refusals (printf "image.tag: %s is a version of Flagger, and Serin has no such image. Remove image.tag to run Serin %s." $image.tag .Chart.AppVersion) }}
{{- end }}

{{- if and .Values.loadtester.enabled (eq (base .Values.loadtester.image.repository) "flagger-loadtester") }}
{{- $refusals = append $refusals "loadtester.image.repository: Flagger's load tester would ignore the token, and run anybody's commands. Name Serin's image, or set loadtester.enabled=false and keep Flagger's chart for that one." }}
{{- end }}

{{- if (.Values.crd).create }}
{{- $refusals = append $refusals "crd.create: this chart keeps the CRDs apart from the release, so Helm would not upgrade them as this value asks. Remove the value. A first install brings the CRDs anyway; to upgrade them, run: serin crds | kubectl apply --server-side --force-conflicts -f -" }}
{{- end }}

{{- if .Values.rbac.pspEnabled }}
{{- $refusals = append $refusals "rbac.pspEnabled: Kubernetes has had no PodSecurityPolicies since 1.25. Remove the value; Serin's pods meet the restricted Pod Security Standard." }}
{{- end }}

{{- if .Values.controlLoopInterval }}
{{- $refusals = append $refusals "controlLoopInterval: Serin watches the cluster and does not poll it. Remove the value; each Canary's analysis.interval times its steps." }}
{{- end }}

{{- with $refusals }}
{{- fail (print "these values cannot be used:\n- " (join "\n- " .)) }}
{{- end }}

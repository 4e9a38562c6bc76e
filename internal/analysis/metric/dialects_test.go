package metric_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"strings"
	"sync"
	"time"
)

// dialect is how one provider is asked, and how it answers, by its reference.
type dialect struct {
	kind, query string
	secret      map[string]string
	// request has what must appear in the request: its line, headers and body, unescaped.
	request []string
	// value holds 0.7. several is empty where the format has no room for a second series.
	value, empty, null, several string
}

var serviceAccountKey = sync.OnceValue(func() string {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	file, _ := json.Marshal(map[string]string{
		"type": "service_account", "client_email": "serin@shop.test",
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
	})
	return string(file)
})

func ago(d time.Duration) time.Time { return time.Now().Add(-d) }

func list(items []string) string { return "[" + strings.Join(items, ",") + "]" }

func promVector(values ...string) string {
	for i, value := range values {
		values[i] = `{"metric":{},"value":[1700000000,` + value + `]}`
	}
	return `{"status":"success","data":{"resultType":"vector","result":` + list(values) + `}}`
}

// datadogMinutes is a series of one-minute buckets, the last of which is still filling.
func datadogMinutes(values ...string) string {
	for i, value := range values {
		values[i] = fmt.Sprintf("[%d.0,%s]", ago(time.Duration(len(values)-1-i)*time.Minute).UnixMilli(), value)
	}
	return `{"metric":"web.errors","scope":"app:web","interval":60,"unit":null,"pointlist":` + list(values) + `}`
}

func datadogReply(series ...string) string {
	return `{"status":"ok","res_type":"time_series","series":` + list(series) + `}`
}

// cloudWatchMinutes is a result of one-minute periods, the first of which is still filling.
func cloudWatchMinutes(status string, values ...string) string {
	times := make([]string, len(values))
	for i := range values {
		times[i] = fmt.Sprint(ago(time.Duration(i) * time.Minute).Unix())
	}
	return fmt.Sprintf(`{"Id":"e1","StatusCode":%q,"Timestamps":%s,"Values":%s}`, status, list(times), list(values))
}

func cloudWatchReply(results ...string) string {
	return `{"MetricDataResults":` + list(results) + `,"Messages":[]}`
}

func nerdGraph(rows string) string {
	return `{"data":{"actor":{"account":{"nrql":{"results":` + rows + `}}}}}`
}

func mqlSeries(newest string) string {
	return `{"pointData":[{"values":[` + newest + `],"timeInterval":{"endTime":"2026-01-01T12:01:00Z"}}]}`
}

const fluxHead = "#datatype,string,long,dateTime:RFC3339,double\r\n,result,table,_time,_value\r\n"

func signalFlow(data ...string) string {
	var stream strings.Builder
	stream.WriteString("event: control-message\ndata: {\"event\": \"STREAM_START\"}\n\nevent: metadata\ndata: {\"tsId\": \"A\", \"properties\": {}}\n\n")
	for i, points := range data {
		fmt.Fprintf(&stream, "event: data\nid: data-%d\ndata: {\ndata:   \"data\": [%s],\ndata:   \"logicalTimestampMs\": %d\ndata: }\n\n", i, points, 1700000000000+i*60000)
	}
	return stream.String() + "event: control-message\ndata: {\"event\": \"END_OF_CHANNEL\"}\n\n"
}

func externalValues(items string) string {
	return `{"kind":"ExternalMetricValueList","apiVersion":"external.metrics.k8s.io/v1beta1","items":` + items + `}`
}

func dialects() map[string]dialect {
	awsKeys := map[string]string{"aws_access_key_id": "AKID", "aws_secret_access_key": secret, "aws_session_token": "session"}
	prometheus := func(secret map[string]string, request ...string) dialect {
		return dialect{
			"prometheus", "sum(up)", secret, append(request, "GET /api/v1/query?query=sum(up)"),
			promVector(`"0.7"`), promVector(), promVector("null"), promVector(`"1"`, `"2"`),
		}
	}
	return map[string]dialect{
		"Prometheus":          prometheus(map[string]string{"token": secret}, "Authorization: Bearer "+secret),
		"Amazon's Prometheus": prometheus(awsKeys, "AWS4-HMAC-SHA256 Credential=AKID/", "/eu-west-1/aps/aws4_request"),
		"Google's Prometheus": prometheus(map[string]string{"serviceAccountKey": serviceAccountKey()}, "Authorization: Bearer ey"),
		"Datadog": {
			kind: "datadog", query: "sum:web.errors{app:web}",
			secret:  map[string]string{"datadog_api_key": secret + "\n", "datadog_application_key": "app"},
			request: []string{"GET /api/v1/query?from=", "query=sum:web.errors{app:web}", "Dd-Api-Key: " + secret, "Dd-Application-Key: app"},
			value:   datadogReply(datadogMinutes("9", "0.7", "null", "0")),
			empty:   datadogReply(),
			null:    datadogReply(datadogMinutes("null", "null")),
			several: datadogReply(datadogMinutes("1", "1"), datadogMinutes("2", "2")),
		},
		"CloudWatch": {
			kind: "cloudwatch", secret: awsKeys,
			query: `[{"id":"e1","expression":"m1 / 2"}, {"ID":"m1","returnData":false,"metricStat":{"period":60,"stat":"Sum",
				"metric":{"namespace":"shop","metricName":"errors","dimensions":[{"name":"app","value":"web"}]}}}]`,
			request: []string{
				"POST / ", "X-Amz-Target: GraniteServiceVersion20100801.GetMetricData", "Content-Type: application/x-amz-json-1.0",
				"/eu-west-1/monitoring/aws4_request", "X-Amz-Security-Token: session",
				`{"MetricDataQueries":[{"Id":"e1","Expression":"m1 / 2"},{"Id":"m1","ReturnData":false,"MetricStat":{"Metric":{"Namespace":"shop",` +
					`"MetricName":"errors","Dimensions":[{"Name":"app","Value":"web"}]},"Period":60,"Stat":"Sum"}}],"StartTime":`,
			},
			value:   cloudWatchReply(cloudWatchMinutes("Complete", "0", "0.7", "9")),
			empty:   cloudWatchReply(cloudWatchMinutes("Complete")),
			null:    cloudWatchReply(cloudWatchMinutes("Complete", "null", "null")),
			several: cloudWatchReply(cloudWatchMinutes("Complete", "1", "1"), cloudWatchMinutes("Complete", "2", "2")),
		},
		"New Relic's Insights": {
			kind: "newrelic", query: "SELECT 1",
			secret:  map[string]string{"newrelic_account_id": "42", "newrelic_query_key": secret},
			request: []string{"GET /v1/accounts/42/query?nrql=SELECT 1\nSINCE 90 seconds ago", "X-Query-Key: " + secret},
			value:   `{"results":[{"result":0.7}],"metadata":{}}`,
			empty:   `{"results":[]}`,
			null:    `{"results":[{"result":null}]}`,
			several: `{"facets":[{"name":"a","results":[{"result":1}]},{"name":"b","results":[{"result":2}]}]}`,
		},
		"New Relic's NerdGraph": {
			kind: "newrelic", query: `SELECT "1"`,
			secret:  map[string]string{"newrelic_account_id": "42", "newrelic_api_key": secret},
			request: []string{"POST /graphql", "Api-Key: " + secret, `"variables":{"account":42,"nrql":"SELECT \"1\"\nSINCE 90 seconds ago"}`},
			value:   nerdGraph(`[{"percentile.duration":{"99":0.7}}]`),
			empty:   nerdGraph(`[]`),
			null:    nerdGraph(`[{"average.duration":null}]`),
			several: nerdGraph(`[{"facet":"a","count":1},{"facet":"b","count":2}]`),
		},
		"Graphite": {
			kind: "graphite", query: "target=alias(\n  errors;app=web, '5%')\n&format=png",
			secret:  map[string]string{"username": "an", "password": secret},
			request: []string{"GET /render?format=json&from=-900s&noCache=true&target=alias( errors;app=web, '5%') ", "Authorization: Basic "},
			value:   `[{"target":"a","datapoints":[[9,60],["0.7",120],[null,180]]}]`,
			empty:   `[]`,
			null:    `[{"target":"a","datapoints":[[null,60]]}]`,
			several: `[{"target":"a","datapoints":[[1,60]]},{"target":"b","datapoints":[[2,60]]}]`,
		},
		"Cloud Monitoring": {
			kind: "stackdriver", query: "fetch k8s_container",
			secret:  map[string]string{"project": "shop-1", "serviceAccountKey": serviceAccountKey()},
			request: []string{"POST /v3/projects/shop-1/timeSeries:query", "Authorization: Bearer ey", `{"query":"fetch k8s_container"}`},
			value: `{"timeSeriesData":[{"pointData":[{"values":[{"doubleValue":0.7}],"timeInterval":{"endTime":"2026-01-01T12:01:00Z"}},
				{"values":[{"doubleValue":9}],"timeInterval":{"endTime":"2026-01-01T12:00:00Z"}}]}]}`,
			empty:   `{}`,
			null:    `{"timeSeriesData":[` + mqlSeries(`{}`) + `]}`,
			several: `{"timeSeriesData":[` + mqlSeries(`{"doubleValue":1}`) + "," + mqlSeries(`{"doubleValue":2}`) + `]}`,
		},
		"InfluxDB": {
			kind: "influxdb", query: "from()",
			secret:  map[string]string{"token": secret, "org": "shop"},
			request: []string{"POST /api/v2/query?org=shop", "Authorization: Token " + secret, `{"query":"from()","type":"flux","dialect":{"annotations":["datatype"]}}`},
			value:   fluxHead + ",_result,0,2026-01-01T12:00:00Z,9\r\n,_result,0,2026-01-01T12:01:00Z,0.7\r\n\r\n",
			empty:   "\r\n",
			null:    fluxHead + ",_result,0,2026-01-01T12:00:00Z,\r\n",
			several: fluxHead + ",_result,0,2026-01-01T12:00:00Z,1\r\n\r\n" + fluxHead + ",other,0,2026-01-01T12:00:00Z,2\r\n",
		},
		"Dynatrace": {
			kind: "dynatrace", query: "builtin:service.errors",
			secret:  map[string]string{"dynatrace_token": secret},
			request: []string{"GET /api/v2/metrics/query?from=", "metricSelector=builtin:service.errors&resolution=2m", "Authorization: Api-Token " + secret},
			value:   `{"totalCount":1,"nextPageKey":null,"result":[{"metricId":"m","data":[{"dimensions":[],"timestamps":[1,2,3],"values":[9,0.7,null]}]}]}`,
			empty:   `{"totalCount":0,"result":[{"metricId":"m","data":[]}]}`,
			null:    `{"result":[{"data":[{"timestamps":[1],"values":[null]}]}]}`,
			several: `{"result":[{"data":[{"values":[1]}]},{"data":[{"values":[2]}]}]}`,
		},
		"Splunk": {
			kind: "splunk", query: "data('errors').publish()",
			secret:  map[string]string{"sf_token_key": secret},
			request: []string{"POST /v2/signalflow/execute?immediate=true&start=", "X-Sf-Token: " + secret, "Content-Type: text/plain", "data('errors').publish()"},
			value:   signalFlow(`{"tsId":"A","value":9}`, `{"tsId":"A","value":0.7}`, `{"tsId":"A","value":null}`),
			empty:   signalFlow(""),
			null:    signalFlow(`{"tsId":"A","value":null}`),
			several: signalFlow(`{"tsId":"A","value":1}`, `{"tsId":"B","value":2}`),
		},
		"external metrics": {
			kind: "externalmetrics", query: "shop/queue|depth?labelSelector=queue%3Dorders\n",
			secret:  map[string]string{"token": secret},
			request: []string{"GET /apis/external.metrics.k8s.io/v1beta1/namespaces/shop/queue|depth?labelSelector=queue=orders", "Authorization: Bearer " + secret},
			value:   externalValues(`[{"metricName":"depth","value":"700m"}]`),
			empty:   externalValues(`[]`),
			null:    externalValues(`[{"value":null}]`),
			several: externalValues(`[{"value":"1"},{"value":"2"}]`),
		},
		"any JSON": {
			kind: "http", query: "/apps/web/stats?window=90s\n$.errors[*].rate\n",
			secret:  map[string]string{"token": secret, "header.X-Api-Key": secret + "\n"},
			request: []string{"GET /apps/web/stats?window=90s", "Authorization: Bearer " + secret, "X-Api-Key: " + secret + "\r\n"},
			value:   `{"errors":[{"rate":0.7}]}`,
			empty:   `{}`,
			null:    `{"errors":[{"rate":null}]}`,
			several: `{"errors":[{"rate":1},{"rate":2}]}`,
		},
		"Keptn": {
			kind: "keptn", query: "KeptnMetric/shop/errors",
			request: []string{"GET /apis/metrics.keptn.sh/v1beta1/namespaces/shop/keptnmetrics/errors"},
			value:   `{"kind":"KeptnMetric","status":{"value":"0.7"}}`,
			empty:   `{"kind":"KeptnMetric"}`,
			null:    `{"kind":"KeptnMetric","status":{"value":""}}`,
		},
	}
}

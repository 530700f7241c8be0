{{/* Takes a list: what to call a text in errors, and the text. Gives JSON with its definitions in `all`. */}}
{{- define "truestatus.definitions" -}}
{{- $all := list }}
{{- range regexSplit "(?m)^---[ \\t]*(#.*)?\\r?$" (last .) -1 }}
  {{- with fromYaml . }}
    {{- if .Error }}{{ fail (printf "%s: %s" (first $) .Error) }}{{ end }}
    {{- $custom := list . }}
    {{- range .children }}{{ if .plural }}{{ $custom = append $custom . }}{{ end }}{{ end }}
    {{- $resources := list }}
    {{- range $custom }}
      {{- /* These become rights, so neither a wildcard nor the core group with its Secrets may pass. */}}
      {{- $resource := printf "%s/%s" (toString .apiVersion | dir) (.plural | default "") }}
      {{- if not (regexMatch "^[a-z0-9-]+(\\.[a-z0-9-]+)+/[a-z0-9-]+$" $resource) }}
        {{- fail (printf "%s: %v needs a plural, and an apiVersion with a custom group, such as example.com/v1" (first $) (.kind | default "a definition")) }}
      {{- end }}
      {{- $resources = append $resources $resource }}
    {{- end }}
    {{- $key := printf "%v.%s" .kind (dir .apiVersion) }}
    {{- $all = append $all (dict "key" $key "resources" $resources "definition" .) }}
  {{- end }}
{{- end }}
{{- dict "all" $all | toJson }}
{{- end }}

{{/* Gives JSON: the `files` for --kinds, and as GROUP/PLURAL what is `read` and what is `nudged`. */}}
{{- define "truestatus.kinds" -}}
{{- $on := dict }}
{{- $off := dict }}
{{- $files := dict }}
{{- range $name, $enabled := (.Values.kinds).shipped }}
  {{- if not ($.Files.Get (printf "kinds/%s.yaml" $name)) }}
    {{- fail (printf "kinds.shipped.%s: the chart has no kinds/%s.yaml" $name $name) }}
  {{- end }}
  {{- if not (kindIs "bool" $enabled) }}{{ fail (printf "kinds.shipped.%s must be true or false" $name) }}{{ end }}
{{- end }}
{{- range $path, $_ := .Files.Glob "kinds/*.yaml" }}
  {{- $into := ternary $on $off (dig (base $path | trimSuffix ".yaml") true (($.Values.kinds).shipped | default dict)) }}
  {{- range (include "truestatus.definitions" (list $path ($.Files.Get $path)) | fromJson).all }}
    {{- $_ := set $into .key . }}
  {{- end }}
{{- end }}
{{- range $name, $own := (.Values.kinds).own }}
  {{- $text := ternary (toString $own) (toYaml $own) (kindIs "string" $own) }}
  {{- $_ := set $files (printf "own-%s.yaml" $name) $text }}
  {{- range (include "truestatus.definitions" (list (print "kinds.own." $name) $text) | fromJson).all }}
    {{- $_ := set $on .key . }}
    {{- $_ := unset $off .key }}
  {{- end }}
{{- end }}
{{- /* The shipped ones are built into the program. One that asks for nothing takes its place. */}}
{{- range $key, $one := $off }}
  {{- $bare := set (pick $one.definition "apiVersion" "kind" "plural" "scope") "observedGeneration" false }}
  {{- $_ := set $files (printf "off-%s.yaml" $key) (toYaml $bare) }}
{{- end }}
{{- $read := list }}
{{- $nudged := list }}
{{- range $on }}
  {{- if or (not .definition.passive) .definition.counts .definition.conditions }}{{ $read = concat $read .resources }}{{ end }}
  {{- if eq (toJson .definition.nudge) "true" }}{{ $nudged = append $nudged (first .resources) }}{{ end }}
{{- end }}
{{- dict "files" $files "read" $read "nudged" $nudged | toJson }}
{{- end }}

{{/* Takes a list: the root context, "read" or "nudged", and the verbs. Gives a rule for each group. */}}
{{- define "truestatus.kindRules" -}}
{{- $groups := dict }}
{{- range get (include "truestatus.kinds" (first .) | fromJson) (index . 1) | default list | uniq | sortAlpha }}
  {{- $_ := set $groups (dir .) (append (get $groups (dir .) | default list) (base .)) }}
{{- end }}
{{- range $group, $plurals := $groups }}
- {apiGroups: [{{ $group }}], resources: [{{ join ", " $plurals }}], verbs: [{{ last $ }}]}
{{- end }}
{{- end }}

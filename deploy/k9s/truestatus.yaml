# A k9s plugin: Shift-E explains the selected object.
# Copy this file into ~/.config/k9s/plugins/. It needs truestatus on the PATH.
plugins:
  truestatus-explain:
    shortCut: Shift-E
    description: Explain status
    scopes: [all]
    command: env
    background: false
    args:
      - KUBECONFIG=$KUBECONFIG
      - sh
      - -c
      # k9s fills in the words below, and the shell takes them only as arguments.
      - truestatus explain "$@"; printf '\nPress Enter to go back. '; read -r _
      - sh
      - --context=$CONTEXT
      - --namespace=$NAMESPACE
      - $RESOURCE_NAME.$RESOURCE_VERSION.$RESOURCE_GROUP/$NAME

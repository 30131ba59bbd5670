; Installs for one user, so no administrator is needed. for_windows.py gives the definitions.
Unicode true
; A 64-bit installer runs wherever the program does. NSIS for Windows has only the 32-bit kind.
!if /FileExists "${NSISDIR}/Stubs/zlib-amd64-unicode"
  Target amd64-unicode
!endif
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor zlib

!include MUI2.nsh
!include LogicLib.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Caseway"
!define CLASSES "Software\Classes"
!define WINDOW "$INSTDIR\caseway-desktop.exe"

Name "Caseway"
OutFile "${INSTALLER}"
BrandingText "Caseway ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\Caseway"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Refuse MESSAGE
  MessageBox MB_ICONSTOP "${MESSAGE}" /SD IDOK
  SetErrorLevel 2
  Abort
!macroend

; Windows lets nobody write to a running program.
!macro RefuseIfRunning FILE
  ${If} ${FileExists} "${FILE}"
    ClearErrors
    FileOpen $0 "${FILE}" a
    ${If} ${Errors}
      !insertmacro Refuse "Caseway is running. Close it and try again."
    ${EndIf}
    FileClose $0
  ${EndIf}
!macroend

; By name, since the folder may also hold the user's own files.
!macro RemoveProgram
  !insertmacro RefuseIfRunning "${WINDOW}"
  !insertmacro RefuseIfRunning "$INSTDIR\caseway.exe"
  ${If} ${FileExists} "$INSTDIR\_internal\build-id"
    RMDir /r "$INSTDIR\_internal"
  ${EndIf}
  Delete "${WINDOW}"
  Delete "$INSTDIR\caseway.exe"
  Delete "$INSTDIR\LICENSE"
  Delete "$INSTDIR\THIRD-PARTY-NOTICES.txt"
!macroend

!macro Associate EXTENSION TITLE OURS
  WriteRegStr HKCU "${CLASSES}\Caseway.${EXTENSION}" "" "${TITLE}"
  WriteRegStr HKCU "${CLASSES}\Caseway.${EXTENSION}\DefaultIcon" "" '"${WINDOW}",0'
  WriteRegStr HKCU "${CLASSES}\Caseway.${EXTENSION}\shell\open\command" "" '"${WINDOW}" "%1"'
  WriteRegStr HKCU "${CLASSES}\.${EXTENSION}\OpenWithProgids" "Caseway.${EXTENSION}" ""
  ReadRegStr $0 HKCR ".${EXTENSION}" ""
  ${If} $0 == ""
  ${OrIf} ${OURS} = 1
    WriteRegStr HKCU "${CLASSES}\.${EXTENSION}" "" "Caseway.${EXTENSION}"
  ${EndIf}
!macroend

!macro Dissociate EXTENSION TITLE OURS
  DeleteRegKey HKCU "${CLASSES}\Caseway.${EXTENSION}"
  DeleteRegValue HKCU "${CLASSES}\.${EXTENSION}\OpenWithProgids" "Caseway.${EXTENSION}"
  ReadRegStr $0 HKCU "${CLASSES}\.${EXTENSION}" ""
  ${If} $0 == "Caseway.${EXTENSION}"
    DeleteRegValue HKCU "${CLASSES}\.${EXTENSION}" ""
  ${EndIf}
  DeleteRegKey /ifempty HKCU "${CLASSES}\.${EXTENSION}\OpenWithProgids"
  DeleteRegKey /ifempty HKCU "${CLASSES}\.${EXTENSION}"
!macroend

!macro ForFileTypes MACRO
  !define /redef ACT ${MACRO}
  !include "${FILE_TYPES}"
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !if ${PAYLOAD} == BESIDE
    AddSize ${KILOBYTES}
    ${IfNot} ${FileExists} "$EXEDIR\payload\caseway.exe"
      !insertmacro Refuse "The folder 'payload' must be beside this installer. Extract the whole zip file first."
    ${EndIf}
  !endif
  ${If} ${FileExists} "$INSTDIR\*.*"
  ${AndIfNot} ${FileExists} "$INSTDIR\_internal\build-id"
    ; Never mix with what is in a folder already.
    StrCpy $0 $INSTDIR "" -8
    ${IfThen} $0 != "\Caseway" ${|} StrCpy $INSTDIR "$INSTDIR\Caseway" ${|}
  ${EndIf}
  !insertmacro RemoveProgram
  ClearErrors
  SetOutPath $INSTDIR
  !if ${PAYLOAD} == BESIDE
    CopyFiles /SILENT "$EXEDIR\payload\*.*" $INSTDIR
  !else
    File /r "${PROGRAM}\*.*"
  !endif
  ${If} ${Errors}
    !insertmacro Refuse "Caseway could not be copied to $INSTDIR. Is there enough space?"
  ${EndIf}
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Caseway.lnk" "${WINDOW}" "" "" "" "" "" "${SUMMARY}"

  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "Caseway"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "${WINDOW}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation $INSTDIR
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
  !insertmacro ForFileTypes Associate
SectionEnd

Section Uninstall
  !insertmacro RemoveProgram
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR
  RMDir /r "$LOCALAPPDATA\caseway-kernels"
  Delete "$SMPROGRAMS\Caseway.lnk"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  !insertmacro ForFileTypes Dissociate
SectionEnd
